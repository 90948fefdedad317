//! Turns merman's errors into ones for a reader.

use merman::{
    RenderError, TerminalDiagnostic,
    svg::{RenderCapability, RenderError as SvgError},
};

use crate::{DrawError, Feature};

const MAX_MESSAGE_CHARS: usize = 160;

pub fn explain(error: RenderError, source: &str) -> DrawError {
    match error {
        RenderError::NoDiagram => DrawError::UnsupportedKind,
        RenderError::Parse(diagnostic) => explain_parse_error(&diagnostic, source),
        RenderError::ResourceLimitExceeded(_) => DrawError::TooLarge,
        RenderError::Svg(SvgError::MissingCapability {
            capability: RenderCapability::Math,
            ..
        }) => DrawError::Unsupported(Feature::Math),
        RenderError::Svg(
            SvgError::UnsupportedDiagram { .. } | SvgError::MissingCapability { .. },
        ) => DrawError::UnsupportedKind,
        other => DrawError::Invalid(shorten(&other.to_string())),
    }
}

fn explain_parse_error(diagnostic: &TerminalDiagnostic, source: &str) -> DrawError {
    let details = diagnostic.terminal_diagnostic_details();
    if let "merman.parse.no_diagram_detected" | "merman.parse.unsupported_diagram" =
        details.code.as_str()
    {
        return DrawError::UnsupportedKind;
    }

    let message = diagnostic.to_string();
    let kind = details.diagram_type.unwrap_or_default();
    let prefix = format!("Diagram parse error ({kind}): ");
    let message = shorten(message.trim_start_matches(&prefix));

    let Some(before) = details.span.and_then(|span| source.get(..span.start)) else {
        return DrawError::Invalid(message);
    };
    let line = before.matches('\n').count() + 1;
    DrawError::Invalid(format!("line {line}: {message}"))
}

fn shorten(message: &str) -> String {
    // The tokens that the parser would have expected mean nothing to a reader.
    let cause = message.split("; expected").next().unwrap_or(message);
    match cause.char_indices().nth(MAX_MESSAGE_CHARS) {
        Some((end, _)) => format!("{}…", &cause[..end]),
        None => cause.to_owned(),
    }
}
