//! What a terminal sends for each key, as xterm does.

use crate::i18n::verbatim;

/// A key, by the browser's name for it, with its modifiers.
#[derive(Clone, Copy, Default)]
pub struct Key<'name> {
    pub name: &'name str,
    pub shift: bool,
    pub alt: bool,
    pub control: bool,
}

/// The keys that move the cursor, with the letter that ends their sequence.
const CURSOR_KEYS: [(&str, char); 6] = [
    ("ArrowUp", 'A'),
    ("ArrowDown", 'B'),
    ("ArrowRight", 'C'),
    ("ArrowLeft", 'D'),
    ("End", 'F'),
    ("Home", 'H'),
];
const FIRST_FUNCTION_KEYS: [(&str, char); 4] = [("F1", 'P'), ("F2", 'Q'), ("F3", 'R'), ("F4", 'S')];
/// The keys whose sequence is a number and a tilde.
const NUMBERED_KEYS: [(&str, u8); 12] = [
    (verbatim("Insert"), 2),
    (verbatim("Delete"), 3),
    ("PageUp", 5),
    ("PageDown", 6),
    ("F5", 15),
    ("F6", 17),
    ("F7", 18),
    ("F8", 19),
    ("F9", 20),
    ("F10", 21),
    ("F11", 23),
    ("F12", 24),
];

impl Key<'_> {
    /// `None` for plain text, which comes by way of the field, and for a key that means nothing.
    pub fn encode(self, application_cursor_keys: bool) -> Option<String> {
        if let Some(letter) = self.look_up(&CURSOR_KEYS) {
            let introducer = if application_cursor_keys { 'O' } else { '[' };
            return Some(self.lettered(introducer, letter));
        }
        if let Some(letter) = self.look_up(&FIRST_FUNCTION_KEYS) {
            return Some(self.lettered('O', letter));
        }
        if let Some(number) = self.look_up(&NUMBERED_KEYS) {
            return Some(match self.modifiers() {
                Some(modifiers) => format!("\x1b[{number};{modifiers}~"),
                None => format!("\x1b[{number}~"),
            });
        }
        let character = self.character()?;
        let prefix = if self.alt { "\x1b" } else { "" };
        Some(format!("{prefix}{character}"))
    }

    fn character(self) -> Option<char> {
        match self.name {
            "Enter" => Some('\r'),
            "Tab" => Some('\t'),
            "Escape" => Some('\x1b'),
            "Backspace" if self.control => Some('\x08'),
            "Backspace" => Some('\x7f'),
            // Windows reports AltGr, which types text, as both.
            _ if self.control == self.alt => None,
            _ if self.control => with_control(self.name.parse().ok()?),
            _ => self.name.parse().ok(),
        }
    }

    fn look_up<Code: Copy>(self, keys: &[(&str, Code)]) -> Option<Code> {
        let (_, code) = keys.iter().find(|(name, _)| *name == self.name)?;
        Some(*code)
    }

    fn lettered(self, introducer: char, letter: char) -> String {
        match self.modifiers() {
            Some(modifiers) => format!("\x1b[1;{modifiers}{letter}"),
            None => format!("\x1b{introducer}{letter}"),
        }
    }

    fn modifiers(self) -> Option<u8> {
        let bits = u8::from(self.shift) + 2 * u8::from(self.alt) + 4 * u8::from(self.control);
        (bits > 0).then_some(bits + 1)
    }
}

/// The control character that Ctrl makes of a character, if it makes one.
pub fn with_control(character: char) -> Option<char> {
    match character {
        ' ' => Some('\0'),
        '/' => Some('\x1f'),
        '@'..='_' | 'a'..='z' => Some(char::from(character as u8 & 0x1f)),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Encodes a chord such as `C-S-ArrowUp`.
    fn encoded(chord: &str, application_cursor_keys: bool) -> String {
        let key = Key {
            name: chord.rsplit('-').next().unwrap(),
            shift: chord.contains("S-"),
            alt: chord.contains("A-"),
            control: chord.contains("C-"),
        };
        key.encode(application_cursor_keys).unwrap_or_default()
    }

    #[test]
    fn keys_are_encoded_as_xterm_does_and_text_is_left_alone() {
        for (chord, expected) in [
            ("ArrowUp", "\x1b[A"),
            ("C-ArrowLeft", "\x1b[1;5D"),
            ("F1", "\x1bOP"),
            ("S-Delete", "\x1b[3;2~"),
            ("C-c", "\x03"),
            ("C-[", "\x1b"),
            ("A-b", "\x1bb"),
            ("A-Backspace", "\x1b\x7f"),
            ("a", ""),
            ("C-A-@", ""),
            ("C-Control", ""),
        ] {
            assert_eq!(encoded(chord, false), expected, "{chord}");
        }
        assert_eq!(encoded("ArrowUp", true), "\x1bOA");
    }
}
