//! Mermaid source to SVG, with merman. Only the child calls this.

use merman::{
    Engine, MermaidConfig, OperationControl, ParseOptions, RenderError, RenderOutput,
    RenderRequest, SvgEnvironment, SvgRequest, TerminalDiagnostic,
    runtime::RuntimePolicy,
    svg::{self as merman_svg, LayoutOptions, Presentation, RenderCapability},
};
use serde_json::json;

use crate::{DrawError, Reply, Theme, font, svg, theme};

/// The width that a Gantt chart fills, in pixels. In less, the dates on its axis overlap.
const PAGE_WIDTH: f64 = 960.0;
const MAX_MESSAGE_CHARS: usize = 160;

pub fn draw(source: &str, page: Theme) -> Reply {
    let (theme, background) = if page == Theme::Dark && theme::needs_light_page(source) {
        (Theme::Light, theme::LIGHT_PAGE)
    } else {
        (page, "transparent")
    };
    let svg = render(source, theme).map_err(|error| explain(error, source))?;
    svg::standalone(&svg, background)
}

fn render(source: &str, theme: Theme) -> Result<String, RenderError> {
    let presentation = Presentation::new().with_theme(theme.host_theme()).resolve();
    // A Gantt chart marks today, and starts there if it has no date.
    let clock = RuntimePolicy::deterministic().try_with_system_clock()?;
    let engine = presentation
        .materialize_engine(Engine::new())
        .with_site_config(site_config(theme))
        .with_runtime_policy(clock);
    let request = SvgRequest {
        environment: SvgEnvironment::deterministic()
            .with_text_measurement_policy(font::measurement_policy()),
        presentation: presentation.render_policy(),
        layout: LayoutOptions {
            container_width: PAGE_WIDTH,
            ..LayoutOptions::default()
        },
        ..SvgRequest::default()
    };

    let output = merman::Renderer::new()
        .with_engine(engine)
        .with_parse_options(ParseOptions::strict())
        .render(RenderRequest::svg(source, OperationControl::new(), request))?;
    match output {
        RenderOutput::Svg(Some(output)) => Ok(output.into_parts().0),
        _ => Err(RenderError::NoDiagram),
    }
}

fn site_config(theme: Theme) -> MermaidConfig {
    MermaidConfig::from_value(json!({
        "securityLevel": "strict",
        "look": "classic",
        // Plain SVG labels would show `<b>` as text, and lose the colour that a style gives them.
        "htmlLabels": true,
        "themeVariables": theme.variables(),
        // What a diagram's front matter and directives cannot change.
        "secure": [
            "secure", "securityLevel", "startOnLoad", "suppressErrorRendering",
            "maxTextSize", "maxEdges", "dompurifyConfig", "htmlLabels",
            "theme", "themeVariables", "themeCSS", "darkMode", "fontFamily",
        ],
    }))
}

fn explain(error: RenderError, source: &str) -> DrawError {
    match error {
        RenderError::NoDiagram => DrawError::UnsupportedKind,
        RenderError::Parse(diagnostic) => explain_parse_error(&diagnostic, source),
        RenderError::ResourceLimitExceeded(_) => DrawError::TooLarge,
        RenderError::Svg(merman_svg::RenderError::MissingCapability {
            capability: RenderCapability::Math,
            ..
        }) => DrawError::UnsupportedMath,
        RenderError::Svg(
            merman_svg::RenderError::UnsupportedDiagram { .. }
            | merman_svg::RenderError::MissingCapability { .. },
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
