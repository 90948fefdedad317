//! Directories to work in, and the state of their repositories.
