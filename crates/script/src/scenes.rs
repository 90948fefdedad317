//! Prepared answers, so that a prompt in plain words can stand for directives.

use std::collections::HashMap;

/// Prompts, each with the directives that it is answered by.
#[derive(Default)]
pub struct Scenes {
    by_prompt: HashMap<String, String>,
    /// The reply to a prompt with no scene and no directives. Without one, the prompt is echoed.
    pub fallback: Option<String>,
}

impl Scenes {
    pub fn add(&mut self, prompt: &str, directives: String) {
        self.by_prompt.insert(normalised(prompt), directives);
    }

    /// The directives of a prompt's scene.
    pub(crate) fn get(&self, prompt: &str) -> Option<&str> {
        self.by_prompt.get(&normalised(prompt)).map(String::as_str)
    }
}

/// Someone who types a prompt need not match its case, or the punctuation around it.
fn normalised(prompt: &str) -> String {
    let is_padding = |character: char| character.is_whitespace() || ".?!\"`".contains(character);
    prompt.trim_matches(is_padding).to_lowercase()
}
