//! The sentences of a reply that are worth saying, as they become whole.

use js_sys::{Array, Intl};
use leptos::prelude::*;
use stoa_model::{MessageId, Role};
use wasm_bindgen::JsCast;
use web_sys::{DomParser, Element, SupportedType};

use crate::{chat::Thread, i18n::verbatim};

/// Code, diagrams, formulas, players and the marks of footnotes.
const UNSPOKEN: &str = verbatim("pre, figure, .diagram, math, audio, video, [data-cites]");
const LINE_ENDS: [&str; 4] = ["</p>", "</li>", "</tr>", "<br"];
const LONGEST_SENTENCE: usize = 1000;

/// The sentences of a reply's blocks of HTML, split by the browser's rules for its language.
pub fn sentences(blocks: &[String]) -> Vec<String> {
    let options = Intl::SegmenterOptions::new();
    options.set_granularity(Intl::SegmenterGranularity::Sentence);
    let segmenter = Intl::Segmenter::new(&Array::new(), &options);
    let segments = segmenter.segment(&prose_of(blocks).unwrap_or_default());
    let mut sentences = Vec::new();
    for segment in Array::from(&segments) {
        let text = String::from(segment.unchecked_into::<Intl::SegmentData>().segment());
        let characters: Vec<char> = text.trim().chars().collect();
        sentences.extend(characters.chunks(LONGEST_SENTENCE).map(String::from_iter));
    }
    sentences.retain(|sentence| sentence.contains(char::is_alphanumeric));
    sentences
}

/// The text, with a line for each paragraph, item or row. A parsed document loads nothing.
fn prose_of(blocks: &[String]) -> Option<String> {
    let lines: Vec<_> = blocks.iter().map(|html| html.replace('\n', " ")).collect();
    let mut html = lines
        .join("\n")
        .replace("</td>", ", ")
        .replace("</th>", ", ");
    for end in LINE_ENDS {
        html = html.replace(end, &format!("\n{end}"));
    }
    let parser = DomParser::new().ok()?;
    let page = parser
        .parse_from_string(&html, SupportedType::TextHtml)
        .ok()?;
    for node in Array::from(&page.query_selector_all(UNSPOKEN).ok()?.into()) {
        node.unchecked_into::<Element>().remove();
    }
    page.body()?.text_content()
}

/// Follows a conversation's replies, turn by turn.
#[derive(Default)]
pub struct Replies {
    /// The key of the message that began the turn. `None` before the conversation's first.
    turn: Option<MessageId>,
    /// How many of the turn's sentences have been given out.
    given: usize,
    is_muted: bool,
    /// The length of its HTML at the last look, and whether more could come.
    seen: (usize, bool),
}

impl Replies {
    /// Leaves out all up to the next message.
    pub fn from_now_on(thread: Thread) -> Self {
        Self {
            turn: said_keys(thread).pop(),
            is_muted: true,
            ..Self::default()
        }
    }

    /// Leaves out the rest of this turn.
    pub fn mute(&mut self) {
        self.is_muted = true;
    }

    pub fn new_sentences(&mut self, thread: Thread) -> Vec<String> {
        let keys = said_keys(thread);
        let next = match self.turn {
            None => keys.first(),
            Some(turn) if keys.contains(&turn) => {
                keys.iter().skip_while(|key| **key != turn).nth(1)
            }
            // Its message was undone.
            Some(_) => {
                *self = Self::from_now_on(thread);
                return Vec::new();
            }
        };
        let mut new = Vec::new();
        if !self.is_muted {
            let (blocks, is_last_row) = self.blocks(thread, next.copied());
            let may_grow = next.is_none() && is_last_row && thread.running.get_untracked();
            let seen = (blocks.iter().map(String::len).sum(), may_grow);
            if std::mem::replace(&mut self.seen, seen) != seen {
                let mut all = sentences(&blocks);
                all.truncate(all.len().saturating_sub(may_grow.into()));
                new.extend(all.into_iter().skip(self.given));
                self.given += new.len();
            }
        }
        if next.is_some() {
            *self = Self {
                turn: next.copied(),
                ..Self::default()
            };
        }
        new
    }

    /// The blocks of the turn's replies, and whether a reply is its last row.
    fn blocks(&self, thread: Thread, next: Option<MessageId>) -> (Vec<String>, bool) {
        let rows = thread.rows.read_untracked();
        let from_turn = rows.iter().skip_while(|row| Some(row.key) != self.turn);
        let (mut blocks, mut is_reply) = (Vec::new(), false);
        for row in from_turn.take_while(|row| Some(row.key) != next) {
            let message = row.message.read_untracked();
            is_reply = message.role == Role::Assistant;
            if is_reply {
                blocks.extend_from_slice(&message.blocks);
            }
        }
        (blocks, is_reply)
    }
}

/// The keys of the user's messages that began a turn.
fn said_keys(thread: Thread) -> Vec<MessageId> {
    let rows = thread.rows.read_untracked();
    let said = rows.iter().filter(|row| {
        let message = row.message.read_untracked();
        message.role == Role::User && message.notice.is_none()
    });
    said.map(|row| row.key).collect()
}
