//! Texts with `{placeholders}`, and how they are filled.

use std::fmt::{Display, Write};

/// Between a text's context and its words, as in gettext.
const AFTER_CONTEXT: char = '\u{4}';

/// An English text that has not been translated yet. It holds the key of its translations.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Text(pub &'static str);

impl Text {
    pub fn english(self) -> &'static str {
        self.0.rsplit(AFTER_CONTEXT).next().unwrap_or(self.0)
    }
}

/// A placeholder's name, and its value.
pub type Argument<'a> = (&'a str, &'a dyn Display);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Piece<'a> {
    Words(&'a str),
    Placeholder(&'a str),
}

/// Splits a template. Braces around anything but a name are words, so nothing needs an escape.
pub fn pieces(template: &str) -> Vec<Piece<'_>> {
    let mut pieces = Vec::new();
    let mut start = 0;
    for (open, _) in template.match_indices('{') {
        let after = &template[open + 1..];
        let is_in_name = |byte: &u8| byte.is_ascii_lowercase() || *byte == b'_';
        let (name, rest) = after.split_at(after.bytes().take_while(is_in_name).count());
        if name.is_empty() || !rest.starts_with('}') {
            continue;
        }
        pieces.push(Piece::Words(&template[start..open]));
        pieces.push(Piece::Placeholder(name));
        start = open + name.len() + 2;
    }
    pieces.push(Piece::Words(&template[start..]));
    pieces
}

/// Puts the values in. `isolate` keeps each from reordering the right-to-left words around it.
pub fn fill(template: &str, arguments: &[Argument<'_>], isolate: bool) -> String {
    let mut text = String::new();
    for piece in pieces(template) {
        // Writing to a string does not fail.
        _ = match piece {
            Piece::Words(words) => text.write_str(words),
            Piece::Placeholder(name) => match arguments.iter().find(|each| each.0 == name) {
                Some((_, value)) => match value.to_string() {
                    // One word has no order to keep, and may be part of a command that is copied.
                    value if isolate && !value.chars().all(char::is_alphanumeric) => {
                        write!(text, "\u{2068}{value}\u{2069}")
                    }
                    value => text.write_str(&value),
                },
                None => write!(text, "{{{name}}}"),
            },
        };
    }
    text
}

#[cfg(test)]
mod tests {
    use crate::phrase;

    #[test]
    fn a_value_is_never_read_as_a_template() {
        let (first, second) = ("{second}", "b");
        assert_eq!(phrase!("{first} {second}", first, second), "{second} b");
    }

    #[test]
    fn other_braces_are_words() {
        assert_eq!(phrase!("${ {\"a\": {n}} {}", n = 1), "${ {\"a\": 1} {}");
    }
}
