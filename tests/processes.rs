//! The tests of: processes.
