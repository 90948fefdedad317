//! The uncommitted changes of a conversation's repository: staging, discarding and committing.
