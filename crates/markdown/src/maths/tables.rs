//! Arrays and numbered equations. KaTeX's own MathML for them loses `\tag` and misplaces rules, and
//! Chromium reads none of its attributes, so each cell is styled here.

use std::sync::Arc;

use katex::{
    KatexContext, ParseError,
    build_mathml::{build_expression_row, build_group},
    define_environment::EnvContext,
    mathml_tree::{MathDomNode, MathNode, MathNodeType},
    options::Options,
    parser::parse_node::{
        AlignSpec, ColSeparationType, NodeType, ParseNode, ParseNodeArray, ParseNodeArrayTag,
    },
    types::ParseErrorKind,
};

type Built = Result<MathDomNode, ParseError>;

/// The digits in the number of an `alignat`'s columns, for each of which katex-rs allocates.
const MAX_COUNT_DIGITS: usize = 2;
/// Short rows are filled up, so a few bytes could make many cells.
const MAX_CELLS: usize = 2000;
const SOLID: &str = "1px solid";
const DASHED: &str = "1px dashed";
const DOUBLE: &str = "3px double";

pub fn install(context: &mut KatexContext) {
    context.mathml_group_builders.insert(NodeType::Array, array);
    context.mathml_group_builders.insert(NodeType::Tag, tagged);
    for name in ["alignat", "alignat*", "alignedat"] {
        if let Some(environment) = context.environments.get_mut(name) {
            Arc::make_mut(environment).handler = bounded_alignat;
        }
    }
}

fn bounded_alignat(
    context: EnvContext,
    arguments: Vec<ParseNode>,
    optional: Vec<Option<ParseNode>>,
) -> Result<ParseNode, ParseError> {
    if let Some(ParseNode::OrdGroup(count)) = arguments.first()
        && count.body.len() > MAX_COUNT_DIGITS
    {
        return Err(ParseError::new(ParseErrorKind::InvalidNumberOfColumns));
    }
    // All the aligned environments share one handler.
    let handler = context.parser.ctx.environments["aligned"].handler;
    handler(context, arguments, optional)
}

fn element(kind: MathNodeType, class: &str, children: Vec<MathDomNode>) -> MathNode {
    let mut node = MathNode::with_children(kind, children);
    if !class.is_empty() {
        node.set_attribute("class", class);
    }
    node
}

fn cell(class: &str, children: Vec<MathDomNode>) -> MathDomNode {
    MathDomNode::Math(element(MathNodeType::Mtd, class, children))
}

fn row(cells: Vec<MathDomNode>) -> MathDomNode {
    MathDomNode::Math(element(MathNodeType::Mtr, "", cells))
}

/// The cells in the middle of the line, and the number at its end.
fn numbered_row(mut cells: Vec<MathDomNode>, number: MathDomNode) -> MathDomNode {
    cells.insert(0, cell("glue", Vec::new()));
    cells.extend([cell("glue", Vec::new()), number]);
    row(cells)
}

fn unexpected(node: NodeType) -> ParseError {
    ParseError::new(ParseErrorKind::ExpectedNode { node })
}

/// A formula with `\tag`.
fn tagged(node: &ParseNode, options: &Options, context: &KatexContext) -> Built {
    let ParseNode::Tag(tagged) = node else {
        return Err(unexpected(NodeType::Tag));
    };
    let body = build_expression_row(context, &tagged.body, options, None)?;
    let tag = build_expression_row(context, &tagged.tag, options, None)?;
    let row = numbered_row(vec![cell("", vec![body])], cell("tag", vec![tag]));
    let mut table = element(MathNodeType::Mtable, "numbered", vec![row]);
    table.set_attribute("displaystyle", "true");
    Ok(MathDomNode::Math(table))
}

fn array(node: &ParseNode, options: &Options, context: &KatexContext) -> Built {
    let ParseNode::Array(array) = node else {
        return Err(unexpected(NodeType::Array));
    };
    let columns = columns(array);
    if columns.len() * array.body.len() > MAX_CELLS {
        return Err(ParseError::new(ParseErrorKind::InvalidNumberOfColumns));
    }
    let tags = array.tags.as_deref().unwrap_or_default();
    let is_numbered = tags.iter().any(ParseNodeArrayTag::is_true);
    let mut rows = Vec::new();
    for (index, written) in array.body.iter().enumerate() {
        let mut cells = Vec::new();
        for (position, column) in columns.iter().enumerate() {
            let content = written
                .get(position)
                .map(|node| build_group(context, node, options));
            let mut cell = element(MathNodeType::Mtd, "", Vec::from_iter(content.transpose()?));
            cell.set_attribute("columnalign", column.align);
            cell.set_attribute("style", cell_style(array, index, column, options, context)?);
            cells.push(MathDomNode::Math(cell));
        }
        rows.push(match tags.get(index) {
            _ if !is_numbered => row(cells),
            Some(ParseNodeArrayTag::Nodes(tag)) => {
                let tag = build_expression_row(context, tag, options, None)?;
                numbered_row(cells, cell("tag", vec![tag]))
            }
            Some(ParseNodeArrayTag::Bool(true)) => {
                numbered_row(cells, cell("tag next", Vec::new()))
            }
            _ => numbered_row(cells, cell("tag", Vec::new())),
        });
    }
    let class = if is_numbered { "numbered" } else { "" };
    Ok(MathDomNode::Math(element(
        MathNodeType::Mtable,
        class,
        rows,
    )))
}

struct Column {
    align: &'static str,
    /// In em.
    gap_before: f64,
    gap_after: f64,
    /// The style of the rule on each side, as CSS names it.
    rule_before: Option<&'static str>,
    rule_after: Option<&'static str>,
}

fn columns(array: &ParseNodeArray) -> Vec<Column> {
    let usual_gap = match array.col_separation_type {
        Some(ColSeparationType::Small) => 0.2,
        _ => 0.5,
    };
    let plain = || Column {
        align: "center",
        gap_before: usual_gap,
        gap_after: usual_gap,
        rule_before: None,
        rule_after: None,
    };
    let mut columns = Vec::new();
    let mut rule = None;
    for spec in array.cols.iter().flatten() {
        match spec {
            AlignSpec::Separator { separator } => {
                let line = if separator == "|" { SOLID } else { DASHED };
                rule = Some(if rule.is_some() { DOUBLE } else { line });
            }
            AlignSpec::Align {
                align,
                pregap,
                postgap,
            } => columns.push(Column {
                align: match align.as_str() {
                    "l" => "left",
                    "r" => "right",
                    _ => "center",
                },
                gap_before: pregap.unwrap_or(usual_gap),
                gap_after: postgap.unwrap_or(usual_gap),
                rule_before: rule.take(),
                rule_after: None,
            }),
        }
    }
    let widest = array.body.iter().map(Vec::len).max().unwrap_or_default();
    let has_margins = array.hskip_before_and_after == Some(true);
    if !has_margins || columns.len() < widest {
        columns.resize_with(widest, plain);
    }
    if let Some(last) = columns.last_mut() {
        last.rule_after = rule;
    }
    if !has_margins && let Some(last) = columns.len().checked_sub(1) {
        columns[0].gap_before = 0.0;
        columns[last].gap_after = 0.0;
    }
    columns
}

/// The rule above a row.
fn row_rule(array: &ParseNodeArray, row: usize) -> Option<&'static str> {
    // Each line is true if it is dashed.
    match array.h_lines_before_row.get(row)?[..] {
        [] => None,
        [false] => Some(SOLID),
        [true] => Some(DASHED),
        _ => Some(DOUBLE),
    }
}

fn cell_style(
    array: &ParseNodeArray,
    row: usize,
    column: &Column,
    options: &Options,
    context: &KatexContext,
) -> Result<String, ParseError> {
    let jot = if array.add_jot == Some(true) {
        0.1
    } else {
        0.0
    };
    let above = (0.15 + jot + 0.6 * (array.arraystretch - 1.0)).clamp(0.0, 2.0);
    let mut below = above;
    if let Some(Some(gap)) = array.row_gaps.get(row) {
        below += context.calculate_size(gap, options)?.clamp(0.0, 5.0);
    }
    let Column {
        gap_before,
        gap_after,
        ..
    } = column;
    let mut style = format!("padding:{above:.2}em {gap_after}em {below:.2}em {gap_before}em");
    let is_last = row + 1 == array.body.len();
    let rules = [
        ("top", row_rule(array, row)),
        ("right", column.rule_after),
        ("bottom", row_rule(array, row + 1).filter(|_| is_last)),
        ("left", column.rule_before),
    ];
    for (side, rule) in rules {
        if let Some(rule) = rule {
            style += &format!(";border-{side}:{rule}");
        }
    }
    Ok(style)
}
