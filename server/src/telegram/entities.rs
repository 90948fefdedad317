//! Puts back as Markdown what a client has taken out of a text and sent beside it.

use frankenstein::types::{MessageEntity, MessageEntityType as Kind};

/// The text with its hidden links, code, quotes and struck words. Emphasis is left out.
pub fn as_markdown(text: &str, entities: &[MessageEntity]) -> String {
    let mut marks = Vec::new();
    for (order, entity) in entities.iter().enumerate() {
        if let Some((before, after)) = marks_of(entity) {
            let start = usize::from(entity.offset);
            let order = order.cast_signed() + 1;
            marks.push((start, order, before));
            // Those that end at one place close from the inside, and before the next opens.
            marks.push((start + usize::from(entity.length), -order, after));
        }
    }
    marks.sort();
    let mut marks = marks.into_iter().peekable();
    let mut marked = String::new();
    let mut units = 0;
    for character in text.chars() {
        while let Some((.., mark)) = marks.next_if(|(at, ..)| *at <= units) {
            marked += &mark;
        }
        marked.push(character);
        units += character.len_utf16();
    }
    marked.extend(marks.map(|(.., mark)| mark));
    marked
}

fn marks_of(entity: &MessageEntity) -> Option<(String, String)> {
    let around = |before: &str, after: &str| Some((before.to_owned(), after.to_owned()));
    match entity.type_field {
        Kind::TextLink => around("[", &format!("]({})", entity.url.as_ref()?)),
        Kind::Code => around("`", "`"),
        Kind::Pre => {
            let language = entity.language.as_deref().unwrap_or_default();
            around(&format!("```{language}\n"), "\n```")
        }
        Kind::Strikethrough => around("~~", "~~"),
        Kind::Blockquote | Kind::ExpandableBlockquote => around("> ", "\n"),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn offsets_count_utf16_units_and_marks_nest() {
        let entities = json!([
            {"type": "text_link", "offset": 3, "length": 4, "url": "https://example.com"},
            {"type": "code", "offset": 3, "length": 4},
            {"type": "strikethrough", "offset": 7, "length": 1},
            {"type": "bold", "offset": 0, "length": 2},
            {"type": "pre", "offset": 9, "length": 99, "language": "sh"},
        ]);
        let entities: Vec<_> = serde_json::from_value(entities).unwrap();
        assert_eq!(
            as_markdown("😀 herex\nls", &entities),
            "😀 [`here`](https://example.com)~~x~~\n```sh\nls\n```"
        );
    }
}
