//! The engine in process, against a fake worker that replays what each real Hermes was seen to do.
//!
//! `scripts/record-frames` makes the recordings anew.

mod cases;
mod harness;
mod recorder;
