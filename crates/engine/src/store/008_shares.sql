-- A snapshot that opens with no sign-in. Its token is kept as it is, so that its link can be copied
-- again: whoever can read this row has the snapshot anyway.
CREATE TABLE shares (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    profile TEXT NOT NULL,
    conversation TEXT NOT NULL,
    token TEXT NOT NULL UNIQUE,
    title TEXT NOT NULL,
    made_by TEXT NOT NULL,
    has_tools INTEGER NOT NULL,
    has_reasoning INTEGER NOT NULL,
    created_at REAL NOT NULL,
    expires_at REAL NOT NULL,
    html TEXT NOT NULL
);
