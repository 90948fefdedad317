//! Remembers which messages arrived while a question was open.
//!
//! A message is handled some time after it arrives. One that was sent before the question is no
//! answer to it.

use std::collections::HashMap;

use parking_lot::Mutex;
use stoa_model::Place;

/// By place, the id of the last question, and of the first message that came while it was open.
#[derive(Default)]
pub struct Answers(Mutex<HashMap<Place, (String, i32)>>);

impl Answers {
    pub fn note_arrival(&self, place: Place, ask: &str, message: i32) {
        if !self.may_answer(place, ask, message) {
            self.0.lock().insert(place, (ask.to_owned(), message));
        }
    }

    pub fn may_answer(&self, place: Place, ask: &str, message: i32) -> bool {
        let known = self.0.lock();
        known
            .get(&place)
            .is_some_and(|(id, first)| id == ask && message >= *first)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_came_while_a_question_was_open_answers_it() {
        let answers = Answers::default();
        let place = Place {
            chat_id: 1,
            thread_id: None,
        };

        answers.note_arrival(place, "first", 5);
        answers.note_arrival(place, "first", 6);

        let may_answer = |message| answers.may_answer(place, "first", message);
        assert_eq!([4, 5, 6].map(may_answer), [false, true, true]);
        assert!(!answers.may_answer(place, "second", 6));
    }
}
