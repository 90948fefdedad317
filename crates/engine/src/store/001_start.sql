CREATE TABLE sign_ins (hash TEXT PRIMARY KEY, expires_at REAL NOT NULL);

-- read_up_to is the newest message when Stoa first saw the profile. Nothing older counts as unread.
-- identity tells its home from a later folder of the same name. The rows of a home that has gone are kept as name@identity.
CREATE TABLE profiles (profile TEXT PRIMARY KEY, hue INTEGER NOT NULL, read_up_to INTEGER, identity TEXT);

CREATE TABLE conversations (
    profile TEXT NOT NULL,
    conversation TEXT NOT NULL,
    options TEXT,
    pinned INTEGER NOT NULL DEFAULT 0,
    project TEXT,
    tags TEXT NOT NULL DEFAULT '[]',
    read_up_to INTEGER NOT NULL DEFAULT 0,
    continued_as TEXT,
    PRIMARY KEY (profile, conversation)
) WITHOUT ROWID;

-- The outbox, and the answer to each key. The text is kept only until Hermes has it.
CREATE TABLE sends (
    profile TEXT NOT NULL,
    key TEXT NOT NULL,
    digest TEXT NOT NULL,
    reply TEXT NOT NULL,
    state TEXT NOT NULL CHECK (state IN ('queued', 'sent', 'steered', 'done')),
    conversation TEXT,
    text TEXT NOT NULL DEFAULT '',
    attachments TEXT NOT NULL DEFAULT '[]',
    -- While it is sent, the last row before its turn. Afterwards, the row that Hermes stored it in.
    row INTEGER,
    instructions TEXT NOT NULL DEFAULT '',
    UNIQUE (profile, key)
);
CREATE INDEX sends_open ON sends (state) WHERE state != 'done';
CREATE INDEX sends_by_row ON sends (profile, conversation, row);

-- What a transcript shows that Hermes does not store. Each follows a row of state.db.
CREATE TABLE notes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    profile TEXT NOT NULL,
    conversation TEXT NOT NULL,
    row INTEGER NOT NULL,
    notice TEXT NOT NULL,
    text TEXT NOT NULL,
    attachments TEXT NOT NULL,
    at REAL NOT NULL
);
CREATE INDEX notes_by_row ON notes (profile, conversation, row);

CREATE TABLE footers (
    profile TEXT NOT NULL,
    conversation TEXT NOT NULL,
    row INTEGER NOT NULL,
    footer TEXT NOT NULL,
    PRIMARY KEY (profile, conversation, row)
) WITHOUT ROWID;

CREATE TABLE reports (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    profile TEXT NOT NULL,
    conversation TEXT NOT NULL,
    goal TEXT NOT NULL,
    result TEXT NOT NULL,
    at REAL NOT NULL
);

CREATE TABLE write_origins (
    profile TEXT NOT NULL,
    write TEXT NOT NULL,
    conversation TEXT NOT NULL,
    PRIMARY KEY (profile, write)
) WITHOUT ROWID;

CREATE TABLE decisions (id INTEGER PRIMARY KEY, profile TEXT NOT NULL, decision TEXT NOT NULL);

-- What an API session id or a Telegram topic stands for.
CREATE TABLE bindings (profile TEXT NOT NULL, name TEXT NOT NULL, conversation TEXT NOT NULL, UNIQUE (profile, name));

CREATE TABLE api_keys (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    profile TEXT NOT NULL,
    name TEXT NOT NULL,
    hash TEXT NOT NULL UNIQUE,
    created_at REAL NOT NULL
);

-- The token, the allowed users and the polling offset, each as JSON.
CREATE TABLE telegram (name TEXT PRIMARY KEY, value TEXT NOT NULL);

-- A thread of 0 is the whole chat, in all three.
CREATE TABLE routes (chat INTEGER NOT NULL, thread INTEGER NOT NULL, profile TEXT NOT NULL, PRIMARY KEY (chat, thread));
CREATE TABLE places (
    chat INTEGER NOT NULL,
    thread INTEGER NOT NULL,
    title TEXT NOT NULL,
    has_topics INTEGER NOT NULL,
    PRIMARY KEY (chat, thread)
);
-- The replies that a topic is still owed, with the ids of the messages that hold what was sent of each.
CREATE TABLE owed_replies (
    key TEXT PRIMARY KEY,
    profile TEXT NOT NULL,
    chat INTEGER NOT NULL,
    thread INTEGER NOT NULL,
    messages TEXT NOT NULL
);
