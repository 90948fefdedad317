//! The terminal, and the processes that the agent runs.
