-- How many of the files that a reply names have been dealt with, so that a restart sends none again.
ALTER TABLE owed_replies ADD COLUMN files_done INTEGER NOT NULL DEFAULT 0;
