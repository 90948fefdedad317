-- What each turn that called a tool has changed, and each rewind. The files' bytes are in the folder `snapshots`.
CREATE TABLE changes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    profile TEXT NOT NULL,
    conversation TEXT NOT NULL,
    -- A turn's rows are those after `floor`, through `last_row`.
    floor INTEGER NOT NULL,
    last_row INTEGER NOT NULL,
    started_at REAL NOT NULL,
    -- It is NULL while the turn or the rewind is under way.
    ended_at REAL,
    -- Only a rewind has a key, and only a turn has a card.
    key TEXT,
    card TEXT,
    record TEXT NOT NULL,
    UNIQUE (profile, key)
);
CREATE INDEX changes_by_row ON changes (profile, conversation, last_row);
CREATE INDEX changes_by_end ON changes (ended_at);

-- The notes of the turns that a rewind has taken back. They return if it is undone.
CREATE TABLE rewound_notes (
    rewind INTEGER NOT NULL,
    id INTEGER PRIMARY KEY,
    profile TEXT NOT NULL,
    conversation TEXT NOT NULL,
    row INTEGER NOT NULL,
    notice TEXT NOT NULL,
    text TEXT NOT NULL,
    attachments TEXT NOT NULL,
    at REAL NOT NULL,
    reason TEXT NOT NULL,
    args TEXT NOT NULL
);
