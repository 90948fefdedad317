//! The tests of: terminal.
