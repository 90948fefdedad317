//! Tells from a microphone's level when a person begins to speak, and when they have finished.

/// Nothing quieter is speech, and nothing that is not a few times louder than the room.
const QUIETEST_SPEECH: f32 = 0.012;
const ABOVE_ROOM: f32 = 3.0;
/// What is left of the loudspeaker's echo must not count.
const ABOVE_ECHO: f32 = 2.0;
/// How long the estimate of the room takes to follow a sound that goes on, such as a fan.
const ROOM_RISE_MS: f64 = 20_000.0;
/// A shorter sound is a click or a cough.
const SHORTEST_SPEECH_MS: f64 = 250.0;
const PAUSE_MS: f64 = 1200.0;
const LONGEST_SPEECH_MS: f64 = 120_000.0;
const LONGEST_LEAD_MS: f64 = 3000.0;

#[derive(Debug, PartialEq)]
pub enum Change {
    Began,
    Ended,
    /// The recording so far has no speech, and can be thrown away.
    Silence,
}

#[derive(Default)]
pub struct Pauses {
    room: f32,
    /// When the last level was given.
    last: Option<f64>,
    recorded_ms: f64,
    loud_ms: f64,
    quiet_ms: f64,
}

impl Pauses {
    pub fn is_in_speech(&self) -> bool {
        self.loud_ms >= SHORTEST_SPEECH_MS
    }

    /// Begins anew, with the next recording.
    pub fn reset(&mut self) {
        *self = Self {
            room: self.room,
            ..Self::default()
        };
    }

    /// `now` is in milliseconds.
    pub fn hear(&mut self, level: f32, now: f64, has_echo: bool) -> Option<Change> {
        // A page that was held up does not know what it has missed.
        let passed = (now - self.last.replace(now).unwrap_or(now)).min(200.0);
        let threshold = QUIETEST_SPEECH.max(self.room * ABOVE_ROOM);
        let is_loud = level > threshold * if has_echo { ABOVE_ECHO } else { 1.0 };
        self.room = level.min(self.room + level * (passed / ROOM_RISE_MS) as f32);
        let was_in_speech = self.is_in_speech();
        self.recorded_ms += passed;
        if is_loud {
            self.loud_ms += passed;
            self.quiet_ms = 0.0;
        } else {
            self.quiet_ms += passed;
        }
        let is_pause = self.quiet_ms >= PAUSE_MS;
        if was_in_speech && (is_pause || self.recorded_ms >= LONGEST_SPEECH_MS) {
            self.reset();
            return Some(Change::Ended);
        }
        if self.is_in_speech() {
            return (!was_in_speech).then_some(Change::Began);
        }
        if self.quiet_ms < SHORTEST_SPEECH_MS {
            return None;
        }
        self.loud_ms = 0.0;
        (self.recorded_ms >= LONGEST_LEAD_MS).then(|| {
            self.reset();
            Change::Silence
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The changes in a run of levels, each of which lasts so many milliseconds.
    fn changes(levels: &[(f32, usize)], has_echo: bool) -> Vec<Change> {
        let mut pauses = Pauses::default();
        let ticks = levels.iter().flat_map(|(level, ms)| vec![*level; ms / 50]);
        let hear = |(tick, level)| pauses.hear(level, tick as f64 * 50.0, has_echo);
        ticks.enumerate().filter_map(hear).collect()
    }

    #[test]
    fn a_breath_between_words_is_no_pause() {
        let said = [(0.0, 500), (0.1, 900), (0.0, 700), (0.1, 900), (0.0, 1500)];
        assert_eq!(changes(&said, false), [Change::Began, Change::Ended]);
    }

    #[test]
    fn clicks_and_an_echo_are_no_speech() {
        let clicks = [(0.5, 100), (0.0, 500)].repeat(6);
        assert_eq!(changes(&clicks, false), [Change::Silence]);
        assert_eq!(changes(&[(0.02, 3200)], true), [Change::Silence]);
    }

    #[test]
    fn a_fan_becomes_the_room_and_speech_is_still_heard_over_it() {
        let heard = changes(&[(0.03, 30_000), (0.2, 1000), (0.03, 1500)], false);
        let last = [Change::Silence, Change::Began, Change::Ended];
        assert!(heard.ends_with(&last), "{heard:?}");
    }
}
