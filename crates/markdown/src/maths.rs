//! LaTeX to MathML.

use std::{sync::LazyLock, thread};

use math_core::{LatexToMathML, MathCoreConfig, MathDisplay};

use crate::memo::cached;

pub const MAX_BYTES: usize = 4000;
const MAX_DEPTH: usize = 32;
/// The converter recurses. Only the part of its stack that is used costs memory.
const STACK_BYTES: usize = 256 << 20;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Display {
    Inline,
    Block,
}

/// A formula's MathML, or `None` if it cannot be converted or is past a limit.
pub fn mathml(latex: &str, display: Display) -> Option<String> {
    if latex.len() > MAX_BYTES || depth(latex) > MAX_DEPTH {
        return None;
    }
    let kind = match display {
        Display::Inline => "inline maths",
        Display::Block => "block maths",
    };
    // A failure is cached as the empty string.
    let mathml = cached(&[kind, latex], || {
        on_deep_stack(|| convert(latex, display))
            .flatten()
            .unwrap_or_default()
    });
    (!mathml.is_empty()).then_some(mathml)
}

fn convert(latex: &str, display: Display) -> Option<String> {
    static CONVERTER: LazyLock<Option<LatexToMathML>> =
        LazyLock::new(|| LatexToMathML::new(MathCoreConfig::default()).ok());
    let display = match display {
        Display::Inline => MathDisplay::Inline,
        Display::Block => MathDisplay::Block,
    };
    let converted = CONVERTER.as_ref()?.convert_with_local_state(latex, display);
    Some(converted.ok()?.mathml)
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
    for c in latex.chars() {
        match c {
            '{' => depth += 1,
            '}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        deepest = deepest.max(depth);
    }
    deepest
}
