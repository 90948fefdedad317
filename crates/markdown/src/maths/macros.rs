//! The macros that a formula gets beside KaTeX's: chemistry, and definitions that cannot explode.
//!
//! KaTeX counts expansions but not their size, so `\def\a#1{\a{#1#1}}\a x` would fill the memory.
//! The commands that define macros are replaced by ones whose macros share a budget of tokens.
//! As in KaTeX, each list of tokens is in reverse.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering},
};

use katex::{
    macros::{MacroContextInterface, MacroDefinition, MacroExpansion, MacroExpansionResult},
    namespace::KeyMap,
    types::Token,
};
use ratex_parser::mhchem::chem_parse_str;

/// The tokens that a formula's own macros may give for each of its bytes, and at most.
const TOKENS_PER_BYTE: usize = 8;
const MAX_TOKENS: usize = 2000;
const MAX_CHEMISTRY_BYTES: usize = 500;
/// mhchem writes some arguments twice, so its output can double with each level of braces.
const MAX_CHEMISTRY_DEPTH: usize = 5;
/// How much of mhchem's wordy output counts as one token of the budget.
const CHEMISTRY_BYTES_PER_TOKEN: usize = 16;
/// No such command exists, so expanding to it fails the formula. katex-rs ignores a macro's error.
const FAILURE: &str = r"\refused@ ";
/// KaTeX's `\tmspace` gives it two copies of an argument, so it must go on dropping one.
const PROTECTED: &str = r"\TextOrMath";
const DOUBLE_STRUCK: &str = "ℂℍℕℙℚℝℤ";

/// Macros that are plain text.
const REPLACEMENTS: [(&str, &str); 6] = [
    // They write to the server's output.
    (r"\message", FAILURE),
    (r"\errmessage", FAILURE),
    (r"\show", FAILURE),
    // It defines a macro outside the budget.
    (r"\futurelet", FAILURE),
    (r"\long", ""),
    // mhchem draws a partial bond with it.
    (r"\tripledash", "\\text{\u{2504}}"),
];

type Expander<'a, 'b> = &'a mut dyn MacroContextInterface<'b>;
type Expansion = Option<MacroExpansionResult>;
type Command = fn(Expander, &Budget) -> Expansion;

const COMMANDS: [(&str, Command); 11] = [
    (r"\ce", |expander, budget| chemistry(expander, budget, "ce")),
    (r"\pu", |expander, budget| chemistry(expander, budget, "pu")),
    (r"\def", |expander, budget| {
        read_def(expander)?.define(expander, budget, Scope::Group)
    }),
    (r"\gdef", |expander, budget| {
        read_def(expander)?.define(expander, budget, Scope::Formula)
    }),
    (r"\edef", |expander, budget| {
        read_edef(expander)?.define(expander, budget, Scope::Group)
    }),
    (r"\xdef", |expander, budget| {
        read_edef(expander)?.define(expander, budget, Scope::Formula)
    }),
    (r"\global", global),
    (r"\let", alias),
    (r"\newcommand", new_command),
    (r"\renewcommand", new_command),
    (r"\providecommand", provide_command),
];

/// The macros for one formula.
pub fn for_formula(latex: &str) -> KeyMap<String, MacroDefinition> {
    let tokens = MAX_TOKENS.min(TOKENS_PER_BYTE * latex.len());
    let budget = Budget(Arc::new(AtomicUsize::new(tokens)));
    let mut macros = KeyMap::default();
    for (name, text) in REPLACEMENTS {
        macros.insert(name.to_owned(), MacroDefinition::StaticStr(text));
    }
    // KaTeX's MathML has a plain R for ℝ.
    for (typed, letter) in DOUBLE_STRUCK.chars().zip("CHNPQRZ".chars()) {
        let text = format!(r"\TextOrMath{{$\mathbb {letter}$}}{{{{\mathbb {letter}}}}}");
        macros.insert(typed.to_string(), MacroDefinition::String(text));
    }
    for (name, command) in COMMANDS {
        let budget = budget.clone();
        macros.insert(
            name.to_owned(),
            function(move |expander| command(expander, &budget)),
        );
    }
    macros
}

/// Whether a formula names a command with `@`. These are KaTeX's own, and some copy tokens freely.
pub fn names_internal(latex: &str) -> bool {
    let without_breaks = latex.replace(r"\\", " ");
    let mut commands = without_breaks.split('\\').skip(1);
    commands.any(|rest| {
        rest.trim_start_matches(|c: char| c.is_ascii_alphabetic())
            .starts_with('@')
    })
}

fn function(expand: impl Fn(Expander) -> Expansion + Send + Sync + 'static) -> MacroDefinition {
    MacroDefinition::Function(Arc::new(move |expander| {
        Ok(expand(expander).unwrap_or_else(|| MacroExpansionResult::String(FAILURE.to_owned())))
    }))
}

/// The tokens that a formula's macros may still give.
#[derive(Clone)]
struct Budget(Arc<AtomicUsize>);

impl Budget {
    fn spend(&self, tokens: usize) -> Option<()> {
        let left = self.0.load(Ordering::Relaxed).checked_sub(tokens)?;
        self.0.store(left, Ordering::Relaxed);
        Some(())
    }
}

/// How far a definition reaches.
#[derive(Clone, Copy, PartialEq)]
enum Scope {
    Group,
    Formula,
}

struct Macro {
    name: String,
    parameters: usize,
    body: Vec<Token>,
}

impl Macro {
    fn define(self, expander: Expander, budget: &Budget, scope: Scope) -> Expansion {
        if self.name == PROTECTED {
            return None;
        }
        let name = self.name.clone();
        let budget = budget.clone();
        let definition = function(move |expander| self.expand(expander, &budget));
        let macros = expander.macros_mut();
        macros.set(&name, Some(definition), scope == Scope::Formula);
        Some(MacroExpansionResult::Empty)
    }

    fn expand(&self, expander: Expander, budget: &Budget) -> Expansion {
        let arguments = expander.consume_args(self.parameters).ok()?;
        let mut tokens = Vec::new();
        let mut body = self.body.iter().rev();
        while let Some(token) = body.next() {
            let piece = match token.text() {
                "#" => match body.next()? {
                    hash if hash.text() == "#" => std::slice::from_ref(hash),
                    number => arguments.get(digit(number)?.checked_sub(1)?)?,
                },
                _ => std::slice::from_ref(token),
            };
            budget.spend(piece.len().max(1))?;
            tokens.extend(piece.iter().rev().cloned());
        }
        tokens.reverse();
        Some(MacroExpansionResult::Expansion(MacroExpansion {
            tokens,
            ..MacroExpansion::default()
        }))
    }
}

fn digit(token: &Token) -> Option<usize> {
    token.text().parse().ok()
}

/// Takes the next token if it is this one, after any spaces.
fn take(expander: Expander, text: &str) -> bool {
    let is_next = expander.consume_spaces().is_ok()
        && expander.future_mut().is_ok_and(|next| next.text() == text);
    is_next && expander.pop_token().is_ok()
}

/// Reads the name of a macro, with or without braces.
fn read_name(expander: Expander) -> Option<String> {
    match &expander.consume_arg(None).ok()?.tokens[..] {
        [name] if name.text().starts_with('\\') => Some(name.text().to_owned()),
        _ => None,
    }
}

/// Reads `\name#1#2{body}`. Parameters with delimiters are not supported.
fn read_def(expander: Expander) -> Option<Macro> {
    let name = read_name(expander)?;
    let mut parameters = 0;
    while take(expander, "#") {
        parameters += 1;
        if digit(&expander.pop_token().ok()?)? != parameters {
            return None;
        }
    }
    if expander.future_mut().ok()?.text() != "{" {
        return None;
    }
    let body = expander.consume_arg(None).ok()?.tokens;
    Some(Macro {
        name,
        parameters,
        body,
    })
}

/// Reads the same, and expands its body at once.
fn read_edef(expander: Expander) -> Option<Macro> {
    let mut read = read_def(expander)?;
    read.body = expander.expand_tokens(read.body).ok()?;
    read.body.reverse();
    Some(read)
}

/// Reads `{\name}[2]{body}`. A default for the first parameter is not supported.
fn read_command(expander: Expander) -> Option<Macro> {
    let name = read_name(expander)?;
    let mut parameters = 0;
    if take(expander, "[") {
        parameters = digit(&expander.pop_token().ok()?)?;
        if !take(expander, "]") || take(expander, "[") {
            return None;
        }
    }
    let body = expander.consume_arg(None).ok()?.tokens;
    Some(Macro {
        name,
        parameters,
        body,
    })
}

fn new_command(expander: Expander, budget: &Budget) -> Expansion {
    read_command(expander)?.define(expander, budget, Scope::Group)
}

fn provide_command(expander: Expander, budget: &Budget) -> Expansion {
    let read = read_command(expander)?;
    if expander.is_defined(&read.name) {
        return Some(MacroExpansionResult::Empty);
    }
    read.define(expander, budget, Scope::Group)
}

fn global(expander: Expander, budget: &Budget) -> Expansion {
    if !take(expander, r"\def") {
        return None;
    }
    read_def(expander)?.define(expander, budget, Scope::Formula)
}

/// `\let\name=\other`.
fn alias(expander: Expander, budget: &Budget) -> Expansion {
    let name = read_name(expander)?;
    take(expander, "=");
    expander.consume_spaces().ok()?;
    let other = expander.pop_token().ok()?;
    // Only a macro that is bound by the budget may be copied.
    if name != PROTECTED
        && let Some(definition @ MacroDefinition::Function(_)) = expander.macros().get(other.text())
    {
        let definition = definition.clone();
        expander.macros_mut().set(&name, Some(definition), false);
        return Some(MacroExpansionResult::Empty);
    }
    let alias = Macro {
        name,
        parameters: 0,
        body: vec![other],
    };
    alias.define(expander, budget, Scope::Group)
}

/// Expands mhchem's `\ce{…}` or `\pu{…}`.
fn chemistry(expander: Expander, budget: &Budget, command: &str) -> Expansion {
    let mut source = String::new();
    let mut end = None;
    for token in expander.consume_arg(None).ok()?.tokens.iter().rev() {
        // The lexer drops the space after a command, and mhchem needs it.
        if let Some(place) = &token.loc {
            if end.is_some_and(|end| end < place.start) {
                source.push(' ');
            }
            end = Some(place.start + token.text().len());
        }
        source += token.text();
    }
    if source.len() > MAX_CHEMISTRY_BYTES || brace_depth(&source) > MAX_CHEMISTRY_DEPTH {
        return None;
    }
    let latex = chem_parse_str(&source, command).ok()?;
    // katex-rs reads this text as a macro's body, where `#1` would copy an argument outside the
    // budget. And joining the tokens may have spelled a name that the formula does not hold.
    if latex.contains('#') || names_internal(&latex) {
        return None;
    }
    budget.spend(latex.len().div_ceil(CHEMISTRY_BYTES_PER_TOKEN))?;
    Some(MacroExpansionResult::String(latex))
}

/// How deep braces nest at most, whether or not a backslash is taken to escape one.
fn brace_depth(source: &str) -> usize {
    let mut depth = 0_usize;
    let mut deepest = 0;
    for c in source.replace(r"\}", "").chars() {
        match c {
            '{' => depth += 1,
            '}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        deepest = deepest.max(depth);
    }
    deepest
}
