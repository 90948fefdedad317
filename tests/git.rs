//! The tests of: git.
