//! GitHub's shortcodes for emoji, such as `:tada:`.

/// The text with an emoji for each shortcode. One that touches a letter, a digit or another colon
/// stays, as in `10:100:20` and `std::link::x`.
pub fn expand(text: &str) -> String {
    let is_glued = |c: char| c.is_ascii_alphanumeric() || c == ':';
    let mut expanded = String::with_capacity(text.len());
    let mut rest = text;
    while let Some((before, after)) = rest.split_once(':') {
        expanded += before;
        rest = after;
        if !expanded.ends_with(is_glued)
            && let Some((name, tail)) = after.split_once(':')
            && !tail.starts_with(|c: char| c.is_ascii_alphanumeric())
            && let Some(emoji) = emojis::get_by_shortcode(name)
        {
            expanded += emoji.as_str();
            rest = tail;
        } else {
            expanded.push(':');
        }
    }
    expanded + rest
}
