//! Chinese, Japanese and Korean, in which no space need stand between a word and markup.

/// Whether it is a letter or a punctuation mark of these scripts.
pub fn is_cjk(c: char) -> bool {
    matches!(
        c,
        '\u{1100}'..='\u{11ff}' // Hangul jamo
            | '\u{2e80}'..='\u{a4cf}' // Punctuation, kana and ideographs
            | '\u{ac00}'..='\u{d7ff}' // Hangul syllables
            | '\u{f900}'..='\u{faff}' // Compatibility ideographs
            | '\u{fe10}'..='\u{fe1f}' // Vertical forms
            | '\u{fe30}'..='\u{fe6f}' // Compatibility and small forms
            | '\u{ff00}'..='\u{ffef}' // Full-width and half-width forms
            | '\u{20000}'..='\u{3ffff}' // Rare ideographs
    )
}

/// Whether it is punctuation that ends an address or a path with no space after it.
pub fn is_wide_punctuation(c: char) -> bool {
    is_cjk(c) && !c.is_alphanumeric() || "“”‘’…—".contains(c)
}
