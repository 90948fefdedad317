//! LaTeX to MathML, by katex-rs, within limits that keep a formula's cost in step with its length.

mod letters;
mod macros;
mod markup;
mod spacing;
mod tables;
#[cfg(test)]
mod tests;

use std::{sync::LazyLock, thread};

use katex::{
    KatexContext, OutputFormat, Settings,
    dom_tree::HtmlDomNode,
    types::{StrictMode, StrictSetting},
};

use crate::memo::cached;

pub const MAX_BYTES: usize = 4000;
/// How deeply braces may nest.
const MAX_DEPTH: usize = 32;
/// The bytes of MathML that a formula may make for each of its own, beyond [`SPARE_BYTES`].
const MAX_GROWTH: usize = 100;
const SPARE_BYTES: usize = 4000;
/// The converter recurses, and an overflow would end the server. Only the part of the stack that is
/// used costs memory.
const STACK_BYTES: usize = 256 << 20;

/// The commands that are unknown here, so that a formula with one stays as it was written.
const REFUSED: [&str; 11] = [
    // They make links, fetches and attributes.
    r"\href",
    r"\url",
    r"\includegraphics",
    r"\htmlClass",
    r"\htmlData",
    r"\htmlId",
    r"\htmlStyle",
    // Their MathML draws nothing.
    r"\overlinesegment",
    r"\underlinesegment",
    // Their MathML does not show which way the reaction leans.
    r"\xleftequilibrium",
    r"\xrightequilibrium",
];

static CONTEXT: LazyLock<KatexContext> = LazyLock::new(|| {
    let mut context = KatexContext::default();
    for name in REFUSED {
        context.functions.remove(name);
    }
    tables::install(&mut context);
    context
});

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Display {
    Inline,
    Block,
}

/// A formula's MathML, or `None` if it cannot be converted or is past a limit.
pub fn mathml(latex: &str, display: Display) -> Option<String> {
    if latex.len() > MAX_BYTES || depth(latex) > MAX_DEPTH || macros::names_internal(latex) {
        return None;
    }
    let kind = match display {
        Display::Inline => "inline maths",
        Display::Block => "block maths",
    };
    // A failure is cached as the empty string.
    let mathml = cached(&[kind, latex], || {
        let converted = on_deep_stack(|| convert(latex, display));
        converted.flatten().unwrap_or_default()
    });
    (!mathml.is_empty()).then_some(mathml)
}

fn convert(latex: &str, display: Display) -> Option<String> {
    let settings = Settings::builder()
        .display_mode(display == Display::Block)
        .output(OutputFormat::Mathml)
        .strict(StrictSetting::Mode(StrictMode::Ignore))
        .macros(macros::for_formula(latex))
        .build();
    let span = katex::render_to_dom_tree(&CONTEXT, latex, &settings).ok()?;
    let [HtmlDomNode::MathML(math)] = &span.children[..] else {
        return None;
    };
    let mathml = markup::write(math)?;
    (mathml.len() <= MAX_GROWTH * latex.len() + SPARE_BYTES).then_some(mathml)
}

/// Runs `work` on a thread with a deep stack. `None` if it could not start, or panicked.
fn on_deep_stack<Value: Send>(work: impl FnOnce() -> Value + Send) -> Option<Value> {
    thread::scope(|scope| {
        let builder = thread::Builder::new().stack_size(STACK_BYTES);
        let thread = builder.spawn_scoped(scope, work).ok()?;
        thread.join().ok()
    })
}

/// How deeply the braces nest.
fn depth(latex: &str) -> usize {
    let mut depth: usize = 0;
    let mut deepest = 0;
    let mut chars = latex.chars();
    while let Some(c) = chars.next() {
        match c {
            '{' => depth += 1,
            '}' => depth = depth.saturating_sub(1),
            '\\' => {
                chars.next();
            }
            _ => {}
        }
        deepest = deepest.max(depth);
    }
    deepest
}
