//! The colours of a diagram, which follow the tokens in `style/base.css`.

use merman::svg::{HostTheme, HostThemeAppearance, ThemeRole};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::font;

/// The theme of the page that a diagram is shown on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Theme {
    Light,
    Dark,
}

/// Each role's colour on a light page and on a dark one.
const ROLES: [(ThemeRole, &str, &str); 16] = [
    (ThemeRole::Canvas, LIGHT_PAGE, DARK_PAGE),
    (ThemeRole::Surface, "#f0ece2", "#33312c"),
    (ThemeRole::SurfaceAlt, "#e4dfd2", "#3f3c36"),
    (ThemeRole::SurfaceMuted, "#f6f4ee", "#2b2a26"),
    (ThemeRole::Text, DARK_TEXT, "#ebe8e1"),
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

pub const LIGHT_PAGE: &str = "#fcfbf8";
const DARK_PAGE: &str = "#1d1c1a";
const DARK_TEXT: &str = "#26241f";

/// For slices, branches and plots. Each stands out on both pages, and dark text is readable on it.
const SERIES: [&str; 12] = [
    "#6a9fd8", "#eb9a4a", "#6fb878", "#e57f78", "#b392d6", "#5cbdb9", "#dcc04e", "#e597c0",
    "#b99878", "#a6bf5a", "#9aa5b1", "#8fcdf0",
];

impl Theme {
    pub(crate) fn host_theme(self) -> HostTheme {
        let appearance = self.pick(HostThemeAppearance::Light, HostThemeAppearance::Dark);
        let mut theme = HostTheme::new()
            .with_appearance(appearance)
            .try_with_font_family(font::FAMILY)
            .expect("the font family is valid")
            .try_with_series_palette(SERIES)
            .expect("the colours are valid");
        for (role, light, dark) in ROLES {
            theme = theme
                .try_with_role(role, self.pick(light, dark))
                .expect("the colour is valid");
        }
        theme
    }

    /// Mermaid's theme variables, where the roles alone give too little contrast.
    pub(crate) fn variables(self) -> Value {
        json!({
            "pieOpacity": "1",
            "pieSectionTextColor": DARK_TEXT,
            "pieStrokeColor": self.pick(LIGHT_PAGE, DARK_PAGE),
            "pieOuterStrokeWidth": "0",
            "taskBkgColor": self.pick("#c5daf1", "#2f4a68"),
            "taskBorderColor": SERIES[0],
            "activeTaskBkgColor": self.pick("#f7e3a1", "#5c4c17"),
            "critBkgColor": self.pick("#f5bdb6", "#70332c"),
        })
    }

    fn pick<T>(self, light: T, dark: T) -> T {
        match self {
            Self::Light => light,
            Self::Dark => dark,
        }
    }
}

/// Whether a diagram sets colours of its own. They are nearly always meant for a light page: a
/// pale fill would hide the dark theme's text. A false alarm only costs a light background.
pub fn needs_light_page(source: &str) -> bool {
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
