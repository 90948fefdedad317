-- What has ended or paused. `origin` keeps one event from being listed twice, and `seen_by` is a list of people.
-- That is JSON, as are `kind`, `outcome`, `summary` and `to_push`.
CREATE TABLE activity (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    profile TEXT NOT NULL,
    conversation TEXT,
    origin TEXT,
    kind TEXT NOT NULL,
    outcome TEXT NOT NULL,
    at REAL NOT NULL,
    -- Empty for a turn, which goes by its conversation's title.
    title TEXT NOT NULL,
    summary TEXT NOT NULL,
    files INTEGER,
    added INTEGER,
    removed INTEGER,
    knowledge INTEGER,
    tokens INTEGER,
    cost REAL,
    command TEXT,
    retried INTEGER NOT NULL DEFAULT 0,
    seen_by TEXT NOT NULL DEFAULT '[]',
    -- The topic under which it is still to be pushed.
    to_push TEXT,
    UNIQUE (profile, origin)
);
CREATE INDEX activity_by_time ON activity (profile, at);
CREATE INDEX activity_to_push ON activity (to_push) WHERE to_push NOT NULL;
INSERT INTO activity (profile, conversation, kind, outcome, at, title, summary)
SELECT profile, conversation, '"task"', '"finished"', at, substr(goal, 1, 240),
       json_object('reason', '', 'args', json_object(), 'text', substr(result, 1, 240))
FROM reports ORDER BY id;

-- The tasks that are running, and the goals that are between two turns. A start lists those that it finds as interrupted.
CREATE TABLE unfinished_work (profile TEXT NOT NULL, conversation TEXT NOT NULL, kind TEXT NOT NULL, title TEXT NOT NULL);

-- How far Stoa has looked for what other programs did: a row of state.db, when that was the last, and the end of a job's run.
ALTER TABLE profiles ADD COLUMN watched_row INTEGER;
ALTER TABLE profiles ADD COLUMN watched_at REAL;
ALTER TABLE profiles ADD COLUMN watched_run_at REAL;

-- Hermes keeps only a total for each session. A meter is a conversation's total when it was last read, and what
-- that had grown by goes in `spending`. The turns through `row` are accounted for in `activity`.
CREATE TABLE meters (
    profile TEXT NOT NULL,
    conversation TEXT NOT NULL,
    row INTEGER NOT NULL DEFAULT 0,
    tokens INTEGER NOT NULL,
    cost REAL,
    PRIMARY KEY (profile, conversation)
) WITHOUT ROWID;
CREATE TABLE spending (profile TEXT NOT NULL, at REAL NOT NULL, tokens INTEGER NOT NULL, cost REAL);
CREATE INDEX spending_by_time ON spending (profile, at);

CREATE TABLE caps (
    profile TEXT PRIMARY KEY,
    day_tokens INTEGER,
    day_cost REAL,
    goal_tokens INTEGER,
    goal_cost REAL,
    zone TEXT NOT NULL
);

-- Where a conversation stood when its goal began, and the goal's own cap. `created_at` is Hermes' time for that goal.
CREATE TABLE goals (
    profile TEXT NOT NULL,
    conversation TEXT NOT NULL,
    created_at REAL NOT NULL,
    floor INTEGER NOT NULL,
    tokens INTEGER NOT NULL,
    cost REAL,
    cap_tokens INTEGER,
    cap_cost REAL,
    PRIMARY KEY (profile, conversation)
) WITHOUT ROWID;

-- The two ends of a hand-off have the same link.
CREATE TABLE hand_offs (link TEXT NOT NULL, profile TEXT NOT NULL, conversation TEXT NOT NULL);
CREATE INDEX hand_offs_by_link ON hand_offs (link);

-- The jobs whose results are pushed. To Hermes they are delivered locally.
CREATE TABLE pushed_jobs (profile TEXT NOT NULL, job TEXT NOT NULL, PRIMARY KEY (profile, job)) WITHOUT ROWID;

-- This Stoa's VAPID key, in its one row. `credentials` is an Argon2id hash of the owner's token and password, under
-- which the subscriptions were made.
CREATE TABLE push_key (id INTEGER PRIMARY KEY CHECK (id = 1), secret BLOB NOT NULL, credentials TEXT);
-- A subscription lasts as long as the sign-in with the hash `device`. That is empty for the owner's token.
CREATE TABLE push_subscriptions (
    endpoint TEXT PRIMARY KEY,
    person INTEGER NOT NULL,
    device TEXT NOT NULL,
    p256dh TEXT NOT NULL,
    auth TEXT NOT NULL
);
CREATE TABLE push_preferences (
    person INTEGER PRIMARY KEY,
    shows_text INTEGER NOT NULL,
    quiet_from TEXT,
    quiet_until TEXT,
    zone TEXT
);
CREATE TABLE push_topics (
    profile TEXT NOT NULL,
    person INTEGER NOT NULL,
    topics TEXT NOT NULL,
    PRIMARY KEY (profile, person)
) WITHOUT ROWID;
