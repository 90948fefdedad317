//! Text that was written for a terminal, with its colours.

use anstream::adapter::WinconBytes;
use anstyle::{Color, Effects, Style};

use crate::escape;

/// Renders terminal output. Colours and bold become classes, and other escapes are dropped.
pub fn terminal(text: &str) -> String {
    WinconBytes::new()
        .extract_next(text.as_bytes())
        .map(|(style, text)| span(style, &text))
        .collect()
}

fn span(style: Style, text: &str) -> String {
    let mut classes = Vec::new();
    classes.extend(style.get_fg_color().and_then(class_of));
    if style.get_effects().contains(Effects::BOLD) {
        classes.push("bold");
    }
    let html = escape(text);
    if classes.is_empty() {
        return html;
    }
    format!("<span class=\"{}\">{html}</span>", classes.join(" "))
}

/// The class of the nearest of six colours, which the style sheet keeps readable in both themes.
fn class_of(colour: Color) -> Option<&'static str> {
    let bits = |[red, green, blue]: [u8; 3]| {
        let is_on = |part: u8| u8::from(part > red.max(green).max(blue) / 2);
        is_on(red) | is_on(green) << 1 | is_on(blue) << 2
    };
    let index = match colour {
        Color::Ansi(colour) => colour as u8,
        Color::Ansi256(colour) => match colour.0 {
            cube @ 16..232 => bits([36, 6, 1].map(|step| (cube - 16) / step % 6)),
            232.. => 0,
            basic => basic,
        },
        Color::Rgb(colour) => bits([colour.0, colour.1, colour.2]),
    };
    ["red", "green", "yellow", "blue", "magenta", "cyan"]
        .get(usize::from(index % 8).checked_sub(1)?)
        .copied()
}

#[cfg(test)]
mod tests {
    #[test]
    fn colours_become_classes_and_all_else_is_text_or_dropped() {
        let html = super::terminal(
            "\x1b[1;31m<no>\x1b[0m\t\x1b[38;2;0;200;0mok\x1b[m\x1b]0;title\x07\x1b[2K\n",
        );
        assert_eq!(
            html,
            "<span class=\"red bold\">&lt;no&gt;</span>\t<span class=\"green\">ok</span>\n"
        );
    }
}
