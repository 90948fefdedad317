//! Choosing the directory that a conversation works in.
