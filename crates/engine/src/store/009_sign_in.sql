-- The language that a person has chosen. With none, each browser's own counts.
ALTER TABLE people ADD COLUMN language TEXT;
ALTER TABLE devices ADD COLUMN accept_language TEXT NOT NULL DEFAULT '';
-- When the person last proved who they are. A phone that a QR code signs in takes its issuer's.
ALTER TABLE devices ADD COLUMN signed_in_at REAL NOT NULL DEFAULT 0;

-- `credential` is webauthn-rs' JSON, which holds the public key and the counter.
CREATE TABLE passkeys (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    person INTEGER NOT NULL,
    credential_id TEXT NOT NULL UNIQUE,
    credential TEXT NOT NULL,
    origin TEXT NOT NULL,
    name TEXT NOT NULL,
    created_at REAL NOT NULL,
    used_at REAL
);

-- An account at the OpenID provider. `name` is only shown.
CREATE TABLE identities (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    person INTEGER NOT NULL,
    issuer TEXT NOT NULL,
    subject TEXT NOT NULL,
    name TEXT NOT NULL,
    UNIQUE (issuer, subject)
);
-- Nobody invited this person. They are let in for as long as one of their groups is mapped.
ALTER TABLE people ADD COLUMN by_group INTEGER NOT NULL DEFAULT 0;
-- The groups that the provider named at a person's last sign-in.
CREATE TABLE memberships (
    person INTEGER NOT NULL,
    name TEXT NOT NULL,
    expires_at REAL NOT NULL,
    PRIMARY KEY (person, name)
) WITHOUT ROWID;
CREATE TABLE group_grants (
    profile TEXT NOT NULL,
    name TEXT NOT NULL,
    access TEXT NOT NULL CHECK (access IN ('read', 'chat', 'manage')),
    PRIMARY KEY (name, profile)
) WITHOUT ROWID;

-- What each person has through a group, and all that they have. The highest for a profile counts.
CREATE VIEW grants_by_group AS
    SELECT profile, person, access FROM group_grants JOIN memberships USING (name) WHERE expires_at > unixepoch();
CREATE VIEW all_grants AS
    SELECT profile, person, access FROM grants UNION ALL SELECT profile, person, access FROM grants_by_group;
