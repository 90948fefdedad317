//! Unicode's mathematical alphabets. MathML Core has them in place of `mathvariant`.

/// Where a variant's Latin letters, Greek letters and digits begin, for those that it has.
type Starts = (u32, Option<u32>, Option<u32>);

const VARIANTS: [(&str, Starts); 13] = [
    ("bold", (0x1d400, Some(0x1d6a8), Some(0x1d7ce))),
    ("italic", (0x1d434, Some(0x1d6e2), None)),
    ("bold-italic", (0x1d468, Some(0x1d71c), Some(0x1d7ce))),
    ("script", (0x1d49c, None, None)),
    ("bold-script", (0x1d4d0, None, None)),
    ("fraktur", (0x1d504, None, None)),
    ("double-struck", (0x1d538, None, Some(0x1d7d8))),
    ("bold-fraktur", (0x1d56c, None, None)),
    ("sans-serif", (0x1d5a0, None, Some(0x1d7e2))),
    ("bold-sans-serif", (0x1d5d4, Some(0x1d756), Some(0x1d7ec))),
    ("sans-serif-italic", (0x1d608, None, Some(0x1d7e2))),
    (
        "sans-serif-bold-italic",
        (0x1d63c, Some(0x1d790), Some(0x1d7ec)),
    ),
    ("monospace", (0x1d670, None, Some(0x1d7f6))),
];
const LATIN: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
const GREEK: &str = "ΑΒΓΔΕΖΗΘΙΚΛΜΝΞΟΠΡϴΣΤΥΦΧΨΩ∇αβγδεζηθικλμνξοπρςστυφχψω∂ϵϑϰϕϱϖ";
const DIGITS: &str = "0123456789";
/// The letters that Unicode had before these alphabets, which have holes in their places.
const ELSEWHERE: [(&str, &str, &str); 4] = [
    ("italic", "h", "ℎ"),
    ("script", "BEFHILMRego", "ℬℰℱℋℐℒℳℛℯℊℴ"),
    ("fraktur", "CHIRZ", "ℭℌℑℜℨ"),
    ("double-struck", "CHNPQRZ", "ℂℍℕℙℚℝℤ"),
];

/// The character in a variant, or itself if the variant does not have it.
pub fn in_variant(c: char, variant: &str) -> char {
    elsewhere(c, variant)
        .or_else(|| in_alphabet(c, variant))
        .unwrap_or(c)
}

fn elsewhere(c: char, variant: &str) -> Option<char> {
    let (_, plain, styled) = ELSEWHERE.into_iter().find(|(name, ..)| *name == variant)?;
    styled.chars().nth(plain.find(c)?)
}

fn in_alphabet(c: char, variant: &str) -> Option<char> {
    let (_, (latin, greek, digits)) = VARIANTS.into_iter().find(|(name, _)| *name == variant)?;
    let alphabets = [(LATIN, Some(latin)), (GREEK, greek), (DIGITS, digits)];
    alphabets.into_iter().find_map(|(alphabet, start)| {
        let (code, _) = (start?..)
            .zip(alphabet.chars())
            .find(|(_, plain)| *plain == c)?;
        char::from_u32(code)
    })
}
