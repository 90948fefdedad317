//! The colours of a diagram, which follow the tokens in `style/base.css` where they can.

use merman::{
    MermaidConfig,
    svg::{HostTheme, HostThemeAppearance, Presentation, ThemeRole},
};
use serde_json::json;

use crate::{Theme, font};

/// Each role's colour on a light page and on a dark one.
const ROLES: [(ThemeRole, &str, &str); 16] = [
    (ThemeRole::Canvas, LIGHT_PAGE, DARK_PAGE),
    (ThemeRole::Surface, "#f0ece2", "#33312c"),
    (ThemeRole::SurfaceAlt, "#e4dfd2", "#3f3c36"),
    (ThemeRole::SurfaceMuted, "#f6f4ee", "#2b2a26"),
    (ThemeRole::Text, DARK_TEXT, LIGHT_TEXT),
    (ThemeRole::Border, "#8f897b", "#8a857a"),
    (ThemeRole::Line, "#676257", "#aaa59a"),
    (ThemeRole::ClusterBackground, "#f8f6f1", "#262522"),
    (ThemeRole::ClusterBorder, "#bdb7a9", "#5c584f"),
    (ThemeRole::ActorBackground, "#f0ece2", "#33312c"),
    (ThemeRole::ActivationBackground, "#e4dfd2", "#3f3c36"),
    (ThemeRole::NoteBackground, "#fbf1d9", "#362d18"),
    (ThemeRole::NoteBorder, "#c9a24d", "#8f7434"),
    (ThemeRole::Error, "#ad2e21", "#f79a8e"),
    (ThemeRole::Warning, "#7d5400", "#e9c272"),
    (ThemeRole::Success, "#21693a", "#8ed2a0"),
];

const LIGHT_PAGE: &str = "#fcfbf8";
const DARK_PAGE: &str = "#1d1c1a";
const LIGHT_TEXT: &str = "#ebe8e1";
const DARK_TEXT: &str = "#26241f";

/// For slices, branches and plots. Each stands out on both pages, and dark text is readable on it.
const SERIES: [&str; 12] = [
    "#6a9fd8", "#eb9a4a", "#6fb878", "#e57f78", "#b392d6", "#5cbdb9", "#dcc04e", "#e597c0",
    "#b99878", "#a6bf5a", "#9aa5b1", "#8fcdf0",
];

#[derive(Clone, Copy)]
pub enum Palette {
    Stoa(Theme),
    /// Mermaid's default, which is light.
    Mermaid,
}

impl Palette {
    /// `kind` is Mermaid's name for the kind of diagram.
    pub fn choose(kind: &str, source: &str, page: Theme) -> Self {
        match kind {
            // In these notations a colour has a meaning, such as "external system".
            "c4" | "eventmodeling" => Self::Mermaid,
            // These put text on colours that would hide it on a dark page.
            "journey" | "kanban" | "sankey" | "treemap" => Self::Stoa(Theme::Light),
            _ if sets_colours(source) => Self::Stoa(Theme::Light),
            _ => Self::Stoa(page),
        }
    }

    /// A light diagram on a dark page brings its own background.
    pub fn background(self, page: Theme) -> &'static str {
        match (self, page) {
            (Self::Stoa(Theme::Light) | Self::Mermaid, Theme::Dark) => LIGHT_PAGE,
            _ => "transparent",
        }
    }

    pub fn presentation(self) -> Presentation {
        match self {
            Self::Stoa(theme) => Presentation::new().with_theme(host_theme(theme)),
            Self::Mermaid => Presentation::new(),
        }
    }

    pub fn config(self) -> MermaidConfig {
        match self {
            Self::Stoa(theme) => adjustments(theme),
            Self::Mermaid => MermaidConfig::empty_object(),
        }
    }
}

/// Whether a diagram sets colours of its own. They are nearly always meant for a light page: a
/// pale fill would hide the dark theme's text. A false alarm only costs a light background.
fn sets_colours(source: &str) -> bool {
    const SIGNS: [&str; 8] = [
        "fill:", "stroke:", "color:", "color=", "rgb(", "rgba(", "hsl(", "hsla(",
    ];
    let compact: String = source.to_lowercase().split_whitespace().collect();
    // A sequence diagram's `box` and `rect` take a colour's bare name.
    let has_area = source
        .lines()
        .any(|line| matches!(line.split_whitespace().next(), Some("box" | "rect")));
    has_area || SIGNS.iter().any(|sign| compact.contains(sign))
}

fn host_theme(theme: Theme) -> HostTheme {
    let appearance = pick(theme, HostThemeAppearance::Light, HostThemeAppearance::Dark);
    let mut host_theme = HostTheme::new()
        .with_appearance(appearance)
        .try_with_font_family(font::FAMILY)
        .expect("the font family is valid")
        .try_with_series_palette(SERIES)
        .expect("the colours are valid");
    for (role, light, dark) in ROLES {
        host_theme = host_theme
            .try_with_role(role, pick(theme, light, dark))
            .expect("the colour is valid");
    }
    host_theme
}

/// What the roles leave out, or give too little contrast.
fn adjustments(theme: Theme) -> MermaidConfig {
    let page = pick(theme, LIGHT_PAGE, DARK_PAGE);
    let text = pick(theme, DARK_TEXT, LIGHT_TEXT);
    let rules = [
        // These are otherwise black or white, whatever the page.
        ".grid .tick line { stroke: #8a857a; stroke-opacity: 0.5; }".to_owned(),
        format!(".lineWrapper line {{ stroke: {text}; }}"),
        format!(".marker.er circle {{ fill: {page}; }}"),
        format!(".commit-highlight-outer {{ fill: {text}; stroke: {text}; }}"),
        ".radarGraticule { fill-opacity: 0.06; }".to_owned(),
        // Without this, a block's label ignores the colour that its style gives it.
        ".block .nodeLabel p { color: inherit; }".to_owned(),
    ];
    MermaidConfig::from_value(json!({
        "themeCSS": rules.concat(),
        "themeVariables": {
            "pieOpacity": "1",
            "pieSectionTextColor": DARK_TEXT,
            "pieStrokeColor": page,
            "pieOuterStrokeWidth": "0",
            "taskBkgColor": pick(theme, "#c5daf1", "#2f4a68"),
            "taskBorderColor": SERIES[0],
            "activeTaskBkgColor": pick(theme, "#f7e3a1", "#5c4c17"),
            "critBkgColor": pick(theme, "#f5bdb6", "#70332c"),
        },
    }))
}

fn pick<T>(theme: Theme, light: T, dark: T) -> T {
    match theme {
        Theme::Light => light,
        Theme::Dark => dark,
    }
}
