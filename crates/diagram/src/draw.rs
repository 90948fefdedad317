//! Mermaid source to SVG, with merman. Only the child calls this.

use merman::{
    Engine, MermaidConfig, OperationControl, ParseMetadata, ParseOptions, RenderError,
    RenderOutput, RenderRequest, SvgEnvironment, SvgRequest, runtime::RuntimePolicy,
    svg::LayoutOptions,
};
use serde_json::json;

use crate::{DrawError, Feature, Reply, Theme, explain::explain, font, palette::Palette, svg};

/// A Gantt chart fills this width, in pixels. In less, the dates on its axis overlap.
const PAGE_WIDTH: f64 = 960.0;
const PAGE_HEIGHT: f64 = 600.0;

/// The settings that a diagram's front matter and directives cannot change.
const LOCKED_SETTINGS: [&str; 14] = [
    // For safety.
    "secure",
    "securityLevel",
    "dompurifyConfig",
    "startOnLoad",
    "suppressErrorRendering",
    "maxTextSize",
    "maxEdges",
    // For text that is readable on the page, and fits its box.
    "theme",
    "themeVariables",
    "themeCSS",
    "darkMode",
    "fontFamily",
    "htmlLabels",
    // merman cuts off a Sankey diagram's outlined labels.
    "labelStyle",
];

pub fn draw(source: &str, page: Theme) -> Reply {
    let metadata = Engine::new()
        .parse_metadata_sync(source)
        .map_err(|error| explain(error.into(), source))?;
    if let Some(feature) = unsupported_feature(&metadata, source) {
        return Err(DrawError::Unsupported(feature));
    }

    let palette = Palette::choose(&metadata.diagram_type, source, page);
    let svg = render(source, palette).map_err(|error| explain(error, source))?;
    svg::standalone(&svg, palette.background(page))
}

/// Finds what merman would draw wrong without a word.
fn unsupported_feature(metadata: &ParseMetadata, source: &str) -> Option<Feature> {
    let format = metadata.config.get_str("treemap.valueFormat");
    match metadata.diagram_type.as_str() {
        // It would show 35% as 0.35, or round to whole dollars.
        "treemap" if !matches!(format, None | Some("," | "$")) => Some(Feature::NumberFormat),
        // It would drop the number.
        "zenuml" if source.lines().any(is_numbered_comment) => Some(Feature::NumberedComment),
        _ => None,
    }
}

/// Such as `// 1. Sign in`.
fn is_numbered_comment(line: &str) -> bool {
    let Some(comment) = line.trim_start().strip_prefix("//") else {
        return false;
    };
    let first_word = comment.split_whitespace().next().unwrap_or_default();
    first_word
        .strip_suffix(['.', ')'])
        .is_some_and(|number| number.parse::<u32>().is_ok())
}

fn render(source: &str, palette: Palette) -> Result<String, RenderError> {
    let presentation = palette.presentation().resolve();
    // A Gantt chart marks today, and starts there if it has no date.
    let clock = RuntimePolicy::deterministic().try_with_system_clock()?;
    let engine = presentation
        .materialize_engine(Engine::new())
        .with_site_config(site_config())
        .with_site_config(palette.config())
        .with_runtime_policy(clock);
    let request = SvgRequest {
        environment: SvgEnvironment::deterministic()
            .with_text_measurement_policy(font::measurement_policy()),
        presentation: presentation.render_policy(),
        layout: LayoutOptions::default().with_container_size(PAGE_WIDTH, PAGE_HEIGHT),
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

fn site_config() -> MermaidConfig {
    MermaidConfig::from_value(json!({
        "secure": LOCKED_SETTINGS,
        "securityLevel": "strict",
        "look": "classic",
        // Boxes as narrow as their labels suit a phone. With a minimum, merman also ends arrows
        // short of some shapes.
        "flowchart": { "minNodeWidth": 0 },
        // Plain SVG labels would show `<b>` as text, and lose the colour that a style gives them.
        "htmlLabels": true,
    }))
}
