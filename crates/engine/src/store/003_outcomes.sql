-- While an edit or a retry is making its cut: the user's row that it replaces. `row` is then the last row that it saw.
ALTER TABLE sends ADD COLUMN replaces INTEGER;

-- Orders a queue, before the rowid does. A message that is put first gets a place below all others.
ALTER TABLE sends ADD COLUMN place INTEGER NOT NULL DEFAULT 0;

-- The reason and the arguments of a notice in Stoa's own words. `text` is its English wording.
ALTER TABLE notes ADD COLUMN reason TEXT NOT NULL DEFAULT '';
ALTER TABLE notes ADD COLUMN args TEXT NOT NULL DEFAULT '{}';

-- How each turn ended, or why a message had none. A turn that Hermes began itself has no key.
CREATE TABLE outcomes (
    id INTEGER PRIMARY KEY,
    profile TEXT NOT NULL,
    conversation TEXT NOT NULL,
    key TEXT,
    outcome TEXT NOT NULL,
    cause TEXT,
    at REAL NOT NULL,
    UNIQUE (profile, key)
);
CREATE INDEX outcomes_by_conversation ON outcomes (profile, conversation);

-- What an /undo takes back, until it has been answered: a user's row through `last_row`, or else a note.
CREATE TABLE undos (
    profile TEXT NOT NULL,
    conversation TEXT NOT NULL,
    key TEXT NOT NULL,
    message INTEGER NOT NULL,
    last_row INTEGER,
    text TEXT NOT NULL,
    attachments TEXT NOT NULL,
    PRIMARY KEY (profile, key)
);

-- The messages that Telegram has handed over, and that wait in their chat's queue.
CREATE TABLE telegram_inbox (
    bot INTEGER NOT NULL,
    update_id INTEGER NOT NULL,
    message TEXT NOT NULL,
    PRIMARY KEY (bot, update_id)
);

-- What the sessions of deleted conversations had spent. A row counts while state.db lacks its session.
CREATE TABLE deleted_usage (
    profile TEXT NOT NULL,
    session TEXT NOT NULL,
    day TEXT NOT NULL,
    model TEXT NOT NULL,
    source TEXT NOT NULL,
    input_tokens INTEGER NOT NULL,
    output_tokens INTEGER NOT NULL,
    cached_tokens INTEGER NOT NULL,
    cost REAL
);
CREATE INDEX deleted_usage_by_session ON deleted_usage (profile, session);
