//! The background processes that the agent has started.
