//! The directories that a conversation can work in.
