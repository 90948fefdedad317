//! The tests of: projects.
