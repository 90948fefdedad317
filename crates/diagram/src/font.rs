//! The labels' font, and the widths of its text.
//!
//! A box is sized on the server and its label is set in the browser, so both must agree on the
//! font. Arial, Helvetica and Liberation Sans have the same widths, and most systems have one.

use merman::svg::{
    DeterministicTextMeasurer, MeasurementProfileId, TextMeasurementPolicy, TextMeasurementProfile,
    TextMeasurementProfileIdentity, TextStyle,
};
use unicode_width::UnicodeWidthChar;

pub const FAMILY: &str = "Arial, Helvetica, Liberation Sans, Arimo, sans-serif";

/// The widths of the characters from the space to the tilde, in thousandths of an em.
const REGULAR_WIDTHS: [u16; 95] = [
    278, 278, 355, 556, 556, 889, 667, 191, 333, 333, 389, 584, 278, 333, 278, 278, 556, 556, 556,
    556, 556, 556, 556, 556, 556, 556, 278, 278, 584, 584, 584, 556, 1015, 667, 667, 722, 722, 667,
    611, 778, 722, 278, 500, 667, 556, 833, 722, 778, 667, 778, 722, 667, 611, 722, 667, 944, 667,
    667, 611, 278, 278, 278, 469, 556, 333, 556, 556, 500, 556, 556, 278, 556, 556, 222, 222, 500,
    222, 833, 556, 556, 556, 556, 333, 500, 278, 556, 500, 722, 500, 500, 500, 334, 260, 334, 584,
];
const BOLD_WIDTHS: [u16; 95] = [
    278, 333, 474, 556, 556, 889, 722, 238, 333, 333, 389, 584, 278, 333, 278, 278, 556, 556, 556,
    556, 556, 556, 556, 556, 556, 556, 333, 333, 584, 584, 584, 611, 975, 722, 722, 722, 722, 667,
    611, 778, 722, 278, 556, 722, 611, 833, 722, 778, 667, 778, 722, 667, 611, 722, 667, 944, 667,
    667, 611, 333, 278, 333, 584, 556, 333, 556, 611, 556, 611, 556, 333, 611, 611, 278, 278, 556,
    278, 889, 611, 611, 611, 611, 389, 556, 333, 611, 556, 778, 556, 556, 500, 389, 280, 389, 584,
];
/// An estimate for accented Latin, Greek, Cyrillic and other narrow characters.
const NARROW_WIDTH: u16 = 600;
/// CJK characters fill a square.
const WIDE_WIDTH: u16 = 1000;

pub fn measurement_policy() -> TextMeasurementPolicy {
    let id = MeasurementProfileId::new("arial").expect("the id is valid");
    let identity = TextMeasurementProfileIdentity::new(id, "1").expect("the version is valid");
    let measurer = DeterministicTextMeasurer::default().with_width_callback(text_width);
    TextMeasurementPolicy::uniform(TextMeasurementProfile::new(identity, measurer))
}

/// The width of one line, in pixels.
fn text_width(text: &str, style: &TextStyle) -> f64 {
    let widths = match style.font_weight.as_deref() {
        Some("bold" | "bolder" | "600" | "700" | "800" | "900") => &BOLD_WIDTHS,
        _ => &REGULAR_WIDTHS,
    };
    let thousandths: f64 = text
        .chars()
        .map(|character| f64::from(character_width(character, widths)))
        .sum();
    thousandths / 1000.0 * style.font_size
}

fn character_width(character: char, ascii_widths: &[u16; 95]) -> u16 {
    match character {
        ' '..='~' => ascii_widths[character as usize - ' ' as usize],
        '\u{a0}' => ascii_widths[0],
        _ => match character.width() {
            None | Some(0) => 0,
            Some(1) => NARROW_WIDTH,
            Some(_) => WIDE_WIDTH,
        },
    }
}
