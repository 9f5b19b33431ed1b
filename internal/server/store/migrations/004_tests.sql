-- The former IDs of a suite's tests.
CREATE TABLE renames (
    suite TEXT PRIMARY KEY,
    doc   TEXT NOT NULL -- the Renames of package model
);

-- When retention last looked through a suite's catalog for cases to free.
CREATE TABLE catalog_sweeps (
    suite    TEXT PRIMARY KEY,
    swept_at BIGINT NOT NULL
);
