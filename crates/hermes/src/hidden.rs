//! Finds the characters that draw nothing or turn text round, so that none can hide in what a
//! person approves.
//!
//! A few of them are part of ordinary writing: of an emoji, or of a Persian or an Indic word. There
//! they change how their neighbours are drawn, and are left alone.

use icu_properties::{
    CodePointMapData, CodePointSetData,
    props::{
        BinaryProperty, CanonicalCombiningClass, DefaultIgnorableCodePoint, Emoji, EmojiModifier,
        ExtendedPictographic, Script,
    },
};

const NON_JOINER: char = '\u{200c}';
const JOINER: char = '\u{200d}';
/// These two ask for the character before them to be drawn as text, or as an emoji.
const TEXT_STYLE: char = '\u{fe0e}';
const EMOJI_STYLE: char = '\u{fe0f}';
const KEYCAP: char = '\u{20e3}';
/// The flags of England, Scotland and Wales. Any other run of tags could spell out a message.
const FLAGS: [&str; 3] = [
    "\u{1f3f4}\u{e0067}\u{e0062}\u{e0065}\u{e006e}\u{e0067}\u{e007f}",
    "\u{1f3f4}\u{e0067}\u{e0062}\u{e0073}\u{e0063}\u{e0074}\u{e007f}",
    "\u{1f3f4}\u{e0067}\u{e0062}\u{e0077}\u{e006c}\u{e0073}\u{e007f}",
];

/// A part of a text.
#[derive(Debug, PartialEq)]
pub enum Piece<'a> {
    Visible(&'a str),
    /// The code of one hidden character, such as `U+202E`.
    Hidden(String),
}

/// The text with each hidden character spelled out, as `⟨U+202E⟩`.
pub fn reveal(text: &str) -> String {
    let spell = |piece| match piece {
        Piece::Visible(text) => text.to_owned(),
        Piece::Hidden(code) => format!("⟨{code}⟩"),
    };
    pieces(text).into_iter().map(spell).collect()
}

/// Splits a text so that each hidden character is a piece of its own.
pub fn pieces(text: &str) -> Vec<Piece<'_>> {
    let mut pieces = Vec::new();
    let mut visible_from = 0;
    let mut flag_end = 0;
    for (at, character) in text.char_indices() {
        if let Some(flag) = FLAGS.iter().find(|flag| text[at..].starts_with(**flag)) {
            flag_end = at + flag.len();
        }
        let end = at + character.len_utf8();
        if at < flag_end || !is_hidden(&text[..at], character, &text[end..]) {
            continue;
        }
        if visible_from < at {
            pieces.push(Piece::Visible(&text[visible_from..at]));
        }
        pieces.push(Piece::Hidden(format!("U+{:04X}", u32::from(character))));
        visible_from = end;
    }
    if visible_from < text.len() {
        pieces.push(Piece::Visible(&text[visible_from..]));
    }
    pieces
}

/// Whether a character cannot be seen, between the text before it and the text after it.
fn is_hidden(before: &str, character: char, after: &str) -> bool {
    match character {
        '\n' | '\t' => false,
        _ if character.is_control() => true,
        _ if character.is_ascii() => false,
        TEXT_STYLE | EMOJI_STYLE => !styles_emoji(before, after),
        JOINER => !joins_emoji(before, after) && !shapes_word(before, after),
        NON_JOINER => !shapes_word(before, after),
        // The line and paragraph separators, the blank Braille cell, and the annotation marks.
        '\u{2028}' | '\u{2029}' | '\u{2800}' | '\u{fff9}'..='\u{fffb}' => true,
        // These include all that change the direction of text.
        _ => has::<DefaultIgnorableCodePoint>(character),
    }
}

fn styles_emoji(before: &str, after: &str) -> bool {
    match before.chars().next_back() {
        // A digit, `#` or `*` is an emoji only on a keycap.
        Some(base) if base.is_ascii() => has::<Emoji>(base) && after.starts_with(KEYCAP),
        Some(base) => has::<Emoji>(base),
        None => false,
    }
}

fn joins_emoji(before: &str, after: &str) -> bool {
    let is_dressing = |character| character == EMOJI_STYLE || has::<EmojiModifier>(character);
    let is_picture = has::<ExtendedPictographic>;
    before.trim_end_matches(is_dressing).ends_with(is_picture) && after.starts_with(is_picture)
}

/// Whether a joiner stands inside a word in Arabic script, or beside the virama of an Indic one.
fn shapes_word(before: &str, after: &str) -> bool {
    let class = |character| CodePointMapData::<CanonicalCombiningClass>::new().get(character);
    let is_virama = |character| class(character) == CanonicalCombiningClass::Virama;
    let is_mark = |character| class(character) != CanonicalCombiningClass::NotReordered;
    if before.ends_with(is_virama) || after.starts_with(is_virama) {
        return true;
    }
    before.trim_end_matches(is_mark).ends_with(is_arabic) && after.starts_with(is_arabic)
}

fn is_arabic(character: char) -> bool {
    let script = CodePointMapData::<Script>::new().get(character);
    script == Script::Arabic && character.is_alphanumeric()
}

fn has<Property: BinaryProperty>(character: char) -> bool {
    CodePointSetData::new::<Property>().contains(character)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ordinary_writing_is_left_alone() {
        for text in [
            "plain\ttext\nand more",
            "👩\u{200d}👩\u{200d}👧 👩🏽\u{200d}💻 ❤\u{fe0f}\u{200d}🔥 🏳\u{fe0f}\u{200d}🌈",
            "⚠\u{fe0f} ©\u{fe0e} 1\u{fe0f}\u{20e3} 🇮🇷",
            FLAGS[1],
            "می\u{200c}خواهم کتاب\u{200c}ها ۱۰\u{200c}تایی خطّ\u{200c}کش",
            "क्\u{200d}ष ශ්\u{200d}රී",
        ] {
            assert_eq!(reveal(text), text);
        }
    }

    #[test]
    fn the_same_characters_are_spelled_out_anywhere_else() {
        for (text, shown) in [
            ("r\u{200d}m\u{200c} x", "r⟨U+200D⟩m⟨U+200C⟩ x"),
            ("a\u{fe0f} 1\u{fe0f}0", "a⟨U+FE0F⟩ 1⟨U+FE0F⟩0"),
            ("❤\u{fe0f}\u{fe0f}\u{fe01}", "❤\u{fe0f}⟨U+FE0F⟩⟨U+FE01⟩"),
            ("👩\u{200d}\u{200d}👧", "👩⟨U+200D⟩⟨U+200D⟩👧"),
            ("👩\u{200d}x", "👩⟨U+200D⟩x"),
            (
                "🏴\u{e0072}\u{e006d}\u{e007f}",
                "🏴⟨U+E0072⟩⟨U+E006D⟩⟨U+E007F⟩",
            ),
            ("می\u{200c}\u{200c}رود", "می⟨U+200C⟩⟨U+200C⟩رود"),
            ("کتاب\u{200c}.txt", "کتاب⟨U+200C⟩.txt"),
        ] {
            assert_eq!(reveal(text), shown);
        }
    }

    #[test]
    fn controls_and_changes_of_direction_are_always_spelled_out() {
        let text = "ب\u{202e}ب\u{200f}\u{2066}\u{200b}\u{feff}\u{2028}\r\u{1b}\u{3164}";
        let shown = "ب⟨U+202E⟩ب⟨U+200F⟩⟨U+2066⟩⟨U+200B⟩⟨U+FEFF⟩⟨U+2028⟩⟨U+000D⟩⟨U+001B⟩⟨U+3164⟩";
        assert_eq!(reveal(text), shown);
    }
}
