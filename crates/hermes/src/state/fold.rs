//! Folds text to the form in which a search compares it: in lower case, and without accents.

use icu_normalizer::properties::{CanonicalDecompositionBorrowed, Decomposed};

pub(super) fn fold(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    // Code and logs are ASCII but for a sign here and there, so what lies between is copied whole.
    let mut folded = String::with_capacity(text.len());
    let mut rest = text;
    while let Some(at) = rest.bytes().position(|byte| !byte.is_ascii()) {
        folded.push_str(&rest[..at]);
        let mut chars = rest[at..].chars();
        folded.extend(chars.next().and_then(fold_char));
        rest = chars.as_str();
    }
    folded.push_str(rest);
    folded.make_ascii_lowercase();
    folded
}

/// The folded form of one character. An accent that stands by itself has none.
pub(super) fn fold_char(c: char) -> Option<char> {
    if c.is_ascii() {
        return Some(c.to_ascii_lowercase());
    }
    if is_accent(c) {
        return None;
    }
    Some(match lower_case(c) {
        // Unicode does not count a stroke as an accent.
        'ø' => 'o',
        'ł' => 'l',
        'đ' => 'd',
        'ħ' => 'h',
        'ı' => 'i',
        'ς' => 'σ',
        // This is a letter of its own to those who write it.
        'й' => 'й',
        lower if lower.is_lowercase() => base_letter(lower),
        other => other,
    })
}

pub(super) fn lower_case(c: char) -> char {
    c.to_lowercase().next().unwrap_or(c)
}

/// Whether it is a combining accent, or a vowel point of Hebrew or Arabic.
pub(super) fn is_accent(c: char) -> bool {
    matches!(c, '\u{300}'..='\u{36f}' | '\u{5b0}'..='\u{5bc}' | '\u{64b}'..='\u{652}')
}

fn base_letter(letter: char) -> char {
    match CanonicalDecompositionBorrowed::new().decompose(letter) {
        Decomposed::Expansion(base, mark) if is_accent(mark) => base_letter(base),
        Decomposed::Singleton(same) => base_letter(same),
        _ => letter,
    }
}

/// The place in `text` that an offset in its folded form stands for.
pub(super) fn unfolded_offset(text: &str, offset: usize) -> usize {
    if text.is_ascii() {
        return offset;
    }
    let mut reached = 0;
    for (at, c) in text.char_indices() {
        let Some(folded) = fold_char(c) else { continue };
        if reached >= offset {
            return at;
        }
        reached += folded.len_utf8();
    }
    text.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn accents_go_and_other_marks_stay() {
        assert_eq!(
            fold("CAFÉ Cafe\u{301} Việt İzmir Łódź"),
            "cafe cafe viet izmir lodz"
        );
        assert_eq!(fold("Ёлка ΟΔΌΣ οδός"), "елка οδοσ οδοσ");
        assert_eq!(fold("мой デプロイ 한국 ≠"), "мой デプロイ 한국 ≠");
    }
}
