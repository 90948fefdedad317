//! Decides what a turn came to, from how it ended and what Hermes stored of it.

use std::{mem, sync::Arc};

use stoa_hermes::state::{SteerRecord, as_typed};
use stoa_model::{ConversationId, Notice, Sentence, TakenBack};

use super::{
    Effect, Ending, Inspection, OutboxEntry, Outcome, Show, Steer, Transition, TurnEnd, Write,
    sentences,
    state::{Admission, Run, Turn},
};

impl Transition {
    pub(super) fn on_inspected(&mut self, found: Inspection) {
        let (run, end) = match mem::take(&mut self.state.turn) {
            Turn::Recording(run, end) => (run, *end),
            other => {
                self.state.turn = other;
                return;
            }
        };
        self.settle_steers(&run.steers, &end, &found);
        if found.compressed {
            self.shows.push(Show::Compressed);
        }
        let stored_any = run.floor.is_some_and(|floor| found.last_row > floor);
        // Hermes stores a message before it calls the model, so one with no row has done nothing.
        if end.ending == Ending::StoaStopped
            && !stored_any
            && !run.acted
            && let Some(entry) = run.entry
        {
            self.requeue(entry);
            self.shows.push(Show::Stored);
            return;
        }
        if let Some(mut footer) = end.footer
            && stored_any
        {
            footer.changed = found.changed_files.clone();
            let row = found.last_row;
            self.writes.push(Write::AddFooter { row, footer });
        }
        let outcome = outcome_of(end.ending, &run, &found);
        let entry = run.entry.as_deref();
        match &found.successor {
            Some(Ok(next)) => self.reset(next, entry, found.last_row),
            _ => self.leave_notice(&outcome, entry, &found),
        }
        self.shows.push(Show::Stored);
        self.close(
            entry.map(|entry| entry.key.as_str()),
            found.own_row,
            outcome,
        );
    }

    /// A steer that the agent never got becomes the next message, so the page shows no more than
    /// the model has.
    fn settle_steers(&mut self, steers: &[Steer], end: &TurnEnd, found: &Inspection) {
        let used = count_used(steers, end.unused_steers.as_deref());
        let mut missed = Vec::new();
        for (index, Steer { entry, after_row }) in steers.iter().enumerate() {
            let record = found.steers.get(index).unwrap_or(&SteerRecord::Unknown);
            if index >= used || *record == SteerRecord::Missing {
                missed.push(entry.clone());
                continue;
            }
            if *record == SteerRecord::Unknown {
                self.add_note(
                    *after_row,
                    Notice::Steer,
                    Sentence::verbatim(as_typed(&entry.text)),
                );
            }
            self.close(Some(&entry.key), None, Outcome::Steered);
        }
        for entry in missed.into_iter().rev() {
            self.requeue(entry);
        }
    }

    /// Says in the transcript why the turn did not finish. A message with no row is kept there too.
    fn leave_notice(&mut self, outcome: &Outcome, entry: Option<&OutboxEntry>, found: &Inspection) {
        let row = found.last_row;
        let unsent = entry.filter(|_| found.own_row.is_none());
        let sentence = match (outcome.cause(), outcome) {
            (Some(cause), _) => cause.clone(),
            (None, Outcome::Stopped) if unsent.is_some() => sentences::stopped_before_sent(),
            (None, Outcome::Stopped) => {
                return self.add_note(row, Notice::Info, sentences::turn_stopped());
            }
            (None, _) => return,
        };
        self.writes.push(Write::AddNote {
            row,
            notice: Notice::Failure {
                unsent: unsent.map(|entry| as_typed(&entry.text)),
            },
            sentence,
            attachments: unsent.map_or_else(Vec::new, |entry| entry.attachments.clone()),
        });
    }

    fn reset(&mut self, next: &ConversationId, entry: Option<&OutboxEntry>, last_row: i64) {
        let unsent = entry.map_or_else(TakenBack::default, |entry| TakenBack {
            text: as_typed(&entry.text),
            attachments: entry.attachments.clone(),
        });
        let closed = Notice::Closed { next: next.clone() };
        self.add_note(last_row, closed, sentences::conversation_closed());
        self.writes.push(Write::Reset {
            next: next.clone(),
            unsent: unsent.clone(),
            first_notice: sentences::conversation_begun_clean(),
        });
        let queued: Vec<Arc<_>> = self
            .state
            .queue
            .drain(..)
            .map(|waiting| waiting.entry)
            .collect();
        self.effects.push(Effect::Forward {
            next: next.clone(),
            queued,
        });
        self.shows.push(Show::Reset {
            next: next.clone(),
            unsent,
        });
        self.state.admission = Admission::Closed(next.clone());
    }

    fn add_note(&mut self, row: i64, notice: Notice, sentence: Sentence) {
        self.writes.push(Write::AddNote {
            row,
            notice,
            sentence,
            attachments: Vec::new(),
        });
    }
}

fn outcome_of(ending: Ending, run: &Run, found: &Inspection) -> Outcome {
    let last_row = Some(found.last_row);
    let stored_a_reply = last_row != run.floor && last_row != found.own_row;
    // Without its own row, the reply is that of a turn which Hermes began by itself.
    let was_answered =
        stored_a_reply && found.ends_with_reply && (found.own_row.is_some() || run.entry.is_none());
    match ending {
        Ending::Complete if run.entry.is_some() && !stored_a_reply => {
            Outcome::Failed(sentences::turn_not_stored(&found.reply))
        }
        Ending::Complete => Outcome::Finished,
        Ending::Stopped => Outcome::Stopped,
        Ending::Failed(cause) => Outcome::Failed(cause),
        Ending::Interrupted(cause) => Outcome::Interrupted(cause),
        Ending::StoaStopped if was_answered => Outcome::Finished,
        Ending::StoaStopped => Outcome::Interrupted(sentences::stoa_stopped()),
        Ending::Overflowed => match &found.successor {
            Some(Err(error)) => Outcome::Failed(sentences::reset_failed(error)),
            _ => Outcome::Overflowed(sentences::conversation_closed()),
        },
    }
}

/// How many of the steers came in time. Hermes hands back the later ones as one text, with no ids.
fn count_used(steers: &[Steer], unused: Option<&str>) -> usize {
    let mut unused_bytes = unused.map_or(0, str::len);
    let mut used = steers.len();
    while unused_bytes > 0 && used > 0 {
        used -= 1;
        let with_line_break = steers[used].entry.text.trim().len() + 1;
        unused_bytes = unused_bytes.saturating_sub(with_line_break);
    }
    used
}
