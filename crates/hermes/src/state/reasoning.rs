//! Reasoning that a model wrote into its reply, between tags such as `<think>`.
//!
//! Hermes takes it out of a stream and of the rows that it stores, but older and imported rows
//! still hold it.

use std::ops::Range;

/// Hermes' names for the tag, which it reads in any case.
const NAMES: [&str; 9] = [
    "think",
    "thinking",
    "reasoning",
    "thought",
    "reasoning_scratchpad",
    "思考",
    "反思",
    "推理",
    "推敲",
];

/// How many sections are looked for in the stored reasoning, since each search reads all of that.
const MAX_COMPARED: usize = 16;
/// How far the end of a code span is looked for, since each backtick starts a search.
const MAX_CODE_SPAN_BYTES: usize = 500;

/// A stored reply, with its reasoning apart from its text.
#[derive(Debug, PartialEq)]
pub(super) struct Reply {
    pub text: String,
    pub reasoning: String,
}

impl Reply {
    /// Moves the reasoning in a row's content to the end of the reasoning that is stored beside it.
    pub fn new(content: String, mut reasoning: String) -> Self {
        let sections = sections(&content);
        if sections.is_empty() {
            return Self {
                text: content,
                reasoning,
            };
        }
        let stored = reasoning.clone();
        let mut text = String::new();
        let mut end = 0;
        for (index, section) in sections.into_iter().enumerate() {
            text += &content[end..section.whole.start];
            end = section.whole.end;
            // Hermes has also copied it to its own column, and left it in the content too.
            let thought = content[section.inside].trim();
            if index >= MAX_COMPARED || !stored.contains(thought) {
                reasoning += "\n\n";
                reasoning += thought;
            }
        }
        text += &content[end..];
        Self {
            text: text.trim().to_owned(),
            reasoning: reasoning.trim().to_owned(),
        }
    }
}

/// One stretch of reasoning.
struct Section {
    /// With its tags.
    whole: Range<usize>,
    inside: Range<usize>,
}

/// The reasoning in a text, in order. A tag in code, or one that is only talked about, makes none.
fn sections(text: &str) -> Vec<Section> {
    if !text.contains('<') {
        return Vec::new();
    }
    let text = &text.to_ascii_lowercase();
    let last_end_tags = NAMES.map(|name| text.rfind(&format!("</{name}>")));
    let mut sections = Vec::new();
    let mut at = 0;
    while let Some(found) = text[at..].find(['<', '`', '~', '\\']) {
        at += found;
        let section = opened_at(text, at, &last_end_tags)
            .or_else(|| unopened(text, at).filter(|_| sections.is_empty()));
        match section {
            Some(section) => {
                at = section.whole.end;
                sections.push(section);
            }
            None => at = after_code(text, at),
        }
    }
    sections
}

/// The section that opens at `at`. One that never closes must begin its line, as in Hermes.
fn opened_at(text: &str, at: usize, last_end_tags: &[Option<usize>]) -> Option<Section> {
    let tag = text[at..].strip_prefix('<')?;
    let (name, last_end_tag) = NAMES.iter().zip(last_end_tags).find(|(name, _)| {
        let rest = tag.strip_prefix(**name);
        rest.is_some_and(|rest| rest.starts_with(['>', ' ']))
    })?;
    let length = tag.find(['>', '<', '\n'])?;
    let start = text.len() - tag[length..].strip_prefix('>')?.len();
    if last_end_tag.is_none_or(|last| last < start) {
        return begins_line(text, at).then_some(Section {
            whole: at..text.len(),
            inside: start..text.len(),
        });
    }
    let end_tag = format!("</{name}>");
    let end = start + text[start..].find(&end_tag)?;
    Some(Section {
        whole: at..end + end_tag.len(),
        inside: start..end,
    })
}

/// All the text before an end tag at `at` that ends its line. Some chat templates put the opening
/// tag in the prompt, so the reply has none.
fn unopened(text: &str, at: usize) -> Option<Section> {
    let tag = text[at..].strip_prefix("</")?;
    let after = NAMES
        .iter()
        .find_map(|name| tag.strip_prefix(name)?.strip_prefix('>'))?;
    let ends_line = after.trim_start_matches([' ', '\r']).starts_with('\n');
    (ends_line || begins_line(text, at)).then_some(Section {
        whole: 0..text.len() - after.len(),
        inside: 0..at,
    })
}

fn begins_line(text: &str, at: usize) -> bool {
    let before = text[..at].trim_end_matches([' ', '\t']);
    before.is_empty() || before.ends_with('\n')
}

/// Where the text goes on after the character at `at`, or after the code or escape that it opens.
fn after_code(text: &str, at: usize) -> usize {
    let mark = char::from(text.as_bytes()[at]);
    if mark == '\\' {
        return text.ceil_char_boundary(at + 2);
    }
    if mark == '<' {
        return at + 1;
    }
    let run_end = |start: usize| text.len() - text[start..].trim_start_matches(mark).len();
    let start = run_end(at);
    let opener = &text[at..start];
    let is_fence = opener.len() >= 3 && begins_line(text, at);
    if !is_fence && mark == '~' {
        return start;
    }
    let mut next = start;
    let mut is_on_first_line = true;
    while let Some(found) = text[next..].find([mark, '\n']) {
        let found = next + found;
        let is_too_far = found - start > MAX_CODE_SPAN_BYTES;
        if !is_fence && (is_too_far || text[found..].starts_with("\n\n")) {
            return start;
        }
        next = run_end(found).max(found + 1);
        let run = &text[found..next];
        let closes_fence = is_fence && run.starts_with(opener) && begins_line(text, found);
        is_on_first_line &= run != "\n";
        if closes_fence || run == opener && (!is_fence || is_on_first_line) {
            return next;
        }
    }
    if is_fence { text.len() } else { start }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    fn split(content: &str) -> (String, String) {
        let reply = Reply::new(content.to_owned(), String::new());
        (reply.text, reply.reasoning)
    }

    #[test]
    fn reasoning_is_taken_out_in_each_of_its_forms() {
        for (content, text, reasoning) in [
            ("<think>\nHm.\n</think>\n\nYes.", "Yes.", "Hm."),
            ("<Thinking>Hm.</THINKING>Yes.", "Yes.", "Hm."),
            (
                "<REASONING_SCRATCHPAD>Hm.</REASONING_SCRATCHPAD>Yes.",
                "Yes.",
                "Hm.",
            ),
            ("<思考>嗯。</思考>是。", "是。", "嗯。"),
            (
                "A<thought>1</thought> b<reasoning>2</reasoning>.",
                "A b.",
                "1\n\n2",
            ),
            ("Yes.\n <think effort=\"high\">Cut o", "Yes.", "Cut o"),
            ("Hm.\n</think>\n\nYes.", "Yes.", "Hm."),
            ("<think></think>Yes.", "Yes.", ""),
            ("<think>```\nopen</think>Yes.", "Yes.", "```\nopen"),
            ("```\na\n```\n<think>Hm.</think>", "```\na\n```", "Hm."),
            ("A ` tick.\n\n<think>`b`</think>", "A ` tick.", "`b`"),
        ] {
            assert_eq!(split(content), (text.into(), reasoning.into()), "{content}");
        }
    }

    #[test]
    fn a_tag_in_code_or_in_a_sentence_stays_text() {
        for content in [
            "Write `<think>a</think>`.",
            "Write ``a ` <think>a</think>``.",
            "```xml\n<think>\n\na\n</think>\n```",
            "````\n```\n<think>a</think>\n```\n````",
            "~~~\n<think>a",
            "The <think> tag opens it.",
            "The </think> tag closes it.",
            "\\<think>a\\</think>",
            "<thinker>a</thinker>\n",
        ] {
            assert_eq!(split(content), (content.into(), String::new()));
        }
    }

    #[test]
    fn reasoning_that_is_stored_twice_is_shown_once() {
        let content = "<think>Hm.</think><think>More.</think>Yes.";
        let reply = Reply::new(content.into(), "Hm.".into());
        assert_eq!(reply.reasoning, "Hm.\n\nMore.");
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(7),
            ..ProptestConfig::default()
        })]

        #[test]
        fn no_word_is_lost(content in r"(<think>|</think>|<思考>|`|```|~~~|\\|\n| |字){0,30}") {
            let (text, reasoning) = split(&content);
            let words = |text: &str| text.matches('字').count();
            prop_assert_eq!(words(&text) + words(&reasoning), words(&content));
        }
    }
}
