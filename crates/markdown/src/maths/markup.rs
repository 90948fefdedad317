//! Writes KaTeX's tree as MathML Core, which is all that Chromium has. What Core lacks becomes a
//! class in `style/maths.css`, or an inline style that is made of checked numbers.

use katex::mathml_tree::{MathDomNode, MathNode, MathNodeType as Kind};

use super::{
    letters::in_variant,
    spacing::{self, text_of},
};
use crate::escape;

/// How deeply elements may nest.
const MAX_DEPTH: usize = 100;
/// The longest space, rule or shift, in em.
const MAX_LENGTH: f64 = 30.0;
/// The attributes that are written as they are. Any other is dropped, or is a length.
const PLAIN_ATTRIBUTES: [&str; 13] = [
    "accent",
    "accentunder",
    "columnalign",
    "display",
    "displaystyle",
    "fence",
    "largeop",
    "mathbackground",
    "mathcolor",
    "scriptlevel",
    "separator",
    "stretchy",
    "style",
];
const LENGTH_ATTRIBUTES: [&str; 8] = [
    "depth",
    "height",
    "linethickness",
    "lspace",
    "maxsize",
    "minsize",
    "rspace",
    "width",
];
/// The em in each of TeX's units.
const UNITS: [(&str, f64); 15] = [
    ("em", 1.0),
    ("ex", 0.431),
    ("mu", 1.0 / 18.0),
    ("pt", 0.1),
    ("px", 0.1),
    ("bp", 0.1),
    ("pc", 1.2),
    ("dd", 0.107),
    ("cc", 1.284),
    ("nd", 0.107),
    ("nc", 1.28),
    ("sp", 0.0),
    ("mm", 0.2845),
    ("cm", 2.845),
    ("in", 7.227),
];
const THIN_SPACE: f64 = 0.1667;

/// The markup of a `<math>` element, or `None` if it is too deep or holds too great a length.
pub fn write(math: &MathNode) -> Option<String> {
    let mut writer = Writer {
        html: String::new(),
        depth: 0,
        size: 1.0,
    };
    // The formula is the first child of `<semantics>`, before its source.
    let semantics = math.children.first()?.as_math_node()?;
    writer.element(&Tag::of(math)?, |writer| {
        writer.node(semantics.children.first()?, Place::Any)
    })?;
    Some(writer.html)
}

/// A length in em, if it is within the limit.
fn em(length: &str) -> Option<f64> {
    let number = length.trim_end_matches(char::is_alphabetic);
    let unit = UNITS
        .iter()
        .find(|(name, _)| *name == &length[number.len()..]);
    let scale = if number == "0" { 0.0 } else { unit?.1 };
    let em = number.parse::<f64>().ok()? * scale;
    (em.abs() <= MAX_LENGTH).then_some(em)
}

fn css_length(em: f64) -> String {
    format!("{}em", (em * 1e4).round() / 1e4)
}

fn attribute<'node>(node: &'node MathNode, name: &str) -> Option<&'node str> {
    node.attributes.get(name).map(String::as_str)
}

/// An opening tag.
struct Tag {
    name: String,
    attributes: Vec<(&'static str, String)>,
}

impl Tag {
    fn new(name: &str) -> Self {
        Self {
            name: name.to_owned(),
            attributes: Vec::new(),
        }
    }

    /// A node's own tag, with the attributes that are known.
    fn of(node: &MathNode) -> Option<Self> {
        let mut tag = Self::new(node.node_type.as_ref());
        if let Some(names) = attribute(node, "class") {
            tag = tag.class(names);
        }
        for name in PLAIN_ATTRIBUTES {
            if let Some(value) = attribute(node, name) {
                tag = tag.with(name, value);
            }
        }
        for name in LENGTH_ATTRIBUTES {
            if let Some(value) = attribute(node, name) {
                tag = tag.with(name, css_length(em(value)?));
            }
        }
        Some(tag)
    }

    /// Adds classes, with a prefix that keeps them apart from the page's.
    fn class(self, names: &str) -> Self {
        let prefixed = names.split(' ').map(|name| format!("tex-{name}"));
        self.with("class", Vec::from_iter(prefixed).join(" "))
    }

    fn with(mut self, name: &'static str, value: impl Into<String>) -> Self {
        self.attributes.retain(|(known, _)| *known != name);
        self.attributes.push((name, value.into()));
        self
    }
}

/// What a node is to its parent.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    Any,
    /// A sign before its operand.
    Prefix,
    /// What stands between limits.
    Base,
    Accent,
}

struct Writer {
    html: String,
    depth: usize,
    /// The font size that `\large` and its kin have set, as a multiple of the formula's.
    size: f64,
}

impl Writer {
    fn element(&mut self, tag: &Tag, content: impl FnOnce(&mut Self) -> Option<()>) -> Option<()> {
        if self.depth == MAX_DEPTH {
            return None;
        }
        self.html += &format!("<{}", tag.name);
        for (name, value) in &tag.attributes {
            self.html += &format!(" {name}=\"{}\"", escape(value));
        }
        self.html.push('>');
        self.depth += 1;
        content(self)?;
        self.depth -= 1;
        self.html += &format!("</{}>", tag.name);
        Some(())
    }

    fn text(&mut self, tag: &Tag, text: &str) -> Option<()> {
        self.element(tag, |writer| {
            writer.html += &escape(text);
            Some(())
        })
    }

    fn row_in(&mut self, tag: &Tag, children: &[MathDomNode]) -> Option<()> {
        self.element(tag, |writer| writer.lines(children))
    }

    fn node(&mut self, node: &MathDomNode, place: Place) -> Option<()> {
        let node = match node {
            MathDomNode::Math(node) => node,
            MathDomNode::Text(text) => return self.text(&Tag::new("mtext"), &text.text),
            MathDomNode::Space(space) => return self.space(space.width),
            MathDomNode::Fragment(nodes) => return self.row_in(&Tag::new("mrow"), &nodes.children),
        };
        match node.node_type {
            Kind::Mi | Kind::Mn | Kind::Mo | Kind::Mtext => self.token(node, place),
            Kind::Mspace => self.space_or_rule(node),
            Kind::Menclose => {
                let class = attribute(node, "notation").unwrap_or_default();
                self.row_in(&Tag::new("mrow").class(class), &node.children)
            }
            Kind::Mpadded => self.padded(node),
            Kind::Mstyle => self.styled(node),
            Kind::Mover | Kind::Munder | Kind::Munderover => self.stacked(node),
            Kind::Mrow | Kind::Mtd | Kind::Msqrt | Kind::Mphantom => {
                self.row_in(&Tag::of(node)?, &node.children)
            }
            Kind::Mfrac
            | Kind::Mroot
            | Kind::Msub
            | Kind::Msup
            | Kind::Msubsup
            | Kind::Mtable
            | Kind::Mtr => self.element(&Tag::of(node)?, |writer| {
                node.children
                    .iter()
                    .try_for_each(|child| writer.node(child, Place::Any))
            }),
            Kind::Math | Kind::Semantics | Kind::Annotation | Kind::Mglyph | Kind::Mlabeledtr => {
                None
            }
        }
    }

    /// Writes a row, as a table if `\\` breaks it.
    fn lines(&mut self, children: &[MathDomNode]) -> Option<()> {
        let is_break = |node: &&MathDomNode| {
            node.as_math_node()
                .is_some_and(|node| attribute(node, "linebreak").is_some())
        };
        let nodes = flattened(children);
        if !nodes.iter().any(is_break) {
            return self.row(&nodes);
        }
        let table = Tag::new("mtable").class("lines");
        self.element(&table, |writer| {
            nodes.split(is_break).try_for_each(|line| {
                writer.element(&Tag::new("mtr"), |writer| {
                    writer.element(&Tag::new("mtd"), |writer| writer.row(line))
                })
            })
        })
    }

    fn row(&mut self, nodes: &[&MathDomNode]) -> Option<()> {
        for (index, node) in nodes.iter().enumerate() {
            if spacing::needs_space(nodes, index) {
                self.space(THIN_SPACE)?;
            }
            let is_prefix = spacing::is_prefix(nodes, index);
            self.node(node, if is_prefix { Place::Prefix } else { Place::Any })?;
        }
        Some(())
    }

    fn space(&mut self, width: f64) -> Option<()> {
        let tag = match width {
            0.0..=MAX_LENGTH => Tag::new("mspace").with("width", css_length(width)),
            // Core has no negative width.
            _ if width.abs() <= MAX_LENGTH => {
                Tag::new("mspace").with("style", format!("margin-left:{}", css_length(width)))
            }
            _ => return None,
        };
        self.text(&tag, "")
    }

    fn space_or_rule(&mut self, node: &MathNode) -> Option<()> {
        let Some(colour) = attribute(node, "mathbackground") else {
            return self.space(attribute(node, "width").map_or(Some(0.0), em)?);
        };
        let colour = if colour == "black" {
            "currentColor"
        } else {
            colour
        };
        self.text(&Tag::of(node)?.with("mathbackground", colour), "")
    }

    fn token(&mut self, node: &MathNode, place: Place) -> Option<()> {
        let Some(text) = text_of(node) else {
            return self.token_with_elements(node, place);
        };
        let tag = Tag::of(node)?;
        let variant = attribute(node, "mathvariant");
        if node.node_type == Kind::Mo {
            return self.operator(node, tag, &text, place);
        }
        match variant {
            Some("normal") if node.node_type == Kind::Mi => {
                self.text(&tag.with("mathvariant", "normal"), &text)
            }
            None | Some("normal") => self.text(&tag, &text),
            // Prose has accents and other scripts, which the mathematical alphabets lack.
            Some(variant) if node.node_type == Kind::Mtext => self.text(&tag.class(variant), &text),
            Some(variant) => {
                let styled: String = text.chars().map(|c| in_variant(c, variant)).collect();
                self.text(&tag, &styled)
            }
        }
    }

    /// KaTeX puts whole formulas in a token, as for `\mathrel`. In Core that is a row.
    fn token_with_elements(&mut self, node: &MathNode, place: Place) -> Option<()> {
        let is_spaced = node
            .children
            .first()
            .is_some_and(|child| spacing::operator(child).is_some());
        if is_spaced && let [only] = &node.children[..] {
            return self.node(only, place);
        }
        let mut tag = Tag::new("mrow");
        if node.node_type == Kind::Mo && place != Place::Base {
            let side = |name| em(attribute(node, name).unwrap_or("0.25em")).map(css_length);
            tag = tag.with(
                "style",
                format!("padding-inline:{} {}", side("lspace")?, side("rspace")?),
            );
        }
        self.row_in(&tag, &node.children)
    }

    fn operator(&mut self, node: &MathNode, mut tag: Tag, text: &str, place: Place) -> Option<()> {
        let is_fence = attribute(node, "fence") == Some("true");
        let is_sized = attribute(node, "maxsize").is_some();
        if is_fence || is_sized {
            tag = tag.with("stretchy", "true").with("symmetric", "true");
        }
        // In TeX nothing else grows unasked.
        let stretchy = attribute(node, "stretchy");
        let could_grow = place == Place::Base || !"=+−<>,".contains(text);
        if !is_fence && stretchy.is_none() && could_grow {
            tag = tag.with("stretchy", "false");
        }
        let text = match (place, text) {
            (Place::Accent, "^") => "ˆ",
            (Place::Accent, "~") => "˜",
            (Place::Accent, "\u{20d7}") => {
                tag = tag.class("vector");
                "→"
            }
            (_, "∣") if is_fence || is_sized => "|",
            (_, "∥") if is_fence || is_sized => "‖",
            _ => text,
        };
        match place {
            Place::Prefix => tag = tag.with("form", "prefix"),
            Place::Base => tag = tag.with("movablelimits", "false"),
            Place::Any | Place::Accent => {}
        }
        self.text(&tag, text)
    }

    /// Limits, accents and braces. A line or a circle is a border, which always fits.
    fn stacked(&mut self, node: &MathNode) -> Option<()> {
        let (base, scripts) = node.children.split_first()?;
        let mark = scripts.first().and_then(spacing::operator);
        let border = match (node.node_type, mark.as_deref()) {
            (Kind::Mover, Some("‾")) => Some("overline"),
            (Kind::Munder, Some("‾")) => Some("underline"),
            (Kind::Mover, Some("◯")) => Some("circled"),
            _ => None,
        };
        if let Some(class) = border {
            return self.row_in(&Tag::new("mrow").class(class), std::slice::from_ref(base));
        }
        if let Some(class) = drawn_accent(node) {
            return self.element(&Tag::new("mrow").class(class), |writer| {
                writer.node(base, Place::Any)?;
                writer.text(&Tag::new("mspace").class("accent"), "")
            });
        }
        let is_accent = attribute(node, "accent")
            .or(attribute(node, "accentunder"))
            .is_some();
        let place = if is_accent { Place::Accent } else { Place::Any };
        self.element(&Tag::of(node)?, |writer| {
            writer.node(base, Place::Base)?;
            scripts
                .iter()
                .try_for_each(|script| writer.node(script, place))
        })
    }

    /// KaTeX's sizes are multiples of the formula's, but in MathML one within another multiplies.
    fn styled(&mut self, node: &MathNode) -> Option<()> {
        let mut tag = Tag::of(node)?;
        let outer_size = self.size;
        if let Some(size) = attribute(node, "mathsize") {
            self.size = em(size)?;
            tag = tag.with("mathsize", css_length(self.size / outer_size));
        }
        self.row_in(&tag, &node.children)?;
        self.size = outer_size;
        Some(())
    }

    /// KaTeX's lengths here are often relative to the content, and Core has no such lengths.
    fn padded(&mut self, node: &MathNode) -> Option<()> {
        let children = &node.children;
        let row = Tag::new("mrow");
        if attribute(node, "class") == Some("vcenter") {
            // A table is centred on the axis.
            return self.element(&Tag::new("mtable").class("lines"), |writer| {
                writer.element(&Tag::new("mtr"), |writer| {
                    writer.row_in(&Tag::new("mtd"), children)
                })
            });
        }
        if let Some(colour) = attribute(node, "mathbackground") {
            let border = attribute(node, "style").unwrap_or_default();
            let tag = row.class("coloured").with("mathbackground", colour);
            return self.row_in(&tag.with("style", border), children);
        }
        if attribute(node, "width").is_some_and(|width| width.starts_with('+')) {
            return self.row_in(&row.class("arrow-label"), children);
        }
        if let Some(shift) = attribute(node, "voffset") {
            let shift = em(shift)?;
            let side = if shift < 0.0 { "bottom" } else { "top" };
            let room = format!("padding-{side}:{}", css_length(shift.abs()));
            let tag = Tag::new("mpadded").with("voffset", css_length(shift));
            return self.row_in(&tag.with("style", room), children);
        }
        let class = match attribute(node, "lspace") {
            Some("-1width") => "lap-left",
            Some("-0.5width") => "lap-centre",
            _ => return self.row_in(&Tag::of(node)?, children),
        };
        let without_width = Tag::new("mpadded").with("width", "0");
        self.element(&without_width, |writer| {
            writer.row_in(&row.class(class), children)
        })
    }
}

/// The class of a wide accent that Chromium does not stretch, which the style sheet draws.
fn drawn_accent(node: &MathNode) -> Option<&'static str> {
    let mark = node.children.get(1)?.as_math_node()?;
    if attribute(mark, "stretchy") != Some("true") {
        return None;
    }
    match (node.node_type, text_of(mark)?.as_str()) {
        (Kind::Mover, "^") => Some("wide-hat"),
        (Kind::Mover, "~") => Some("wide-tilde"),
        (Kind::Mover, "ˇ") => Some("wide-check"),
        (Kind::Munder, "~") => Some("under-tilde"),
        _ => None,
    }
}

/// The nodes, with those of each fragment in its place.
fn flattened(nodes: &[MathDomNode]) -> Vec<&MathDomNode> {
    let mut flat = Vec::new();
    for node in nodes {
        match node {
            MathDomNode::Fragment(fragment) => flat.extend(flattened(&fragment.children)),
            _ => flat.push(node),
        }
    }
    flat
}
