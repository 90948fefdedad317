-- How often each slash command has been run in a profile, by which its menu is ordered.
CREATE TABLE command_uses (
    profile TEXT NOT NULL,
    command TEXT NOT NULL,
    count INTEGER NOT NULL,
    PRIMARY KEY (profile, command)
) WITHOUT ROWID;
