-- Times are microseconds since 1970. A doc is the JSON of the type of that name in
-- package wire, and the columns beside it repeat what queries need of it.

CREATE TABLE suites (
    name   TEXT PRIMARY KEY,
    doc    TEXT NOT NULL,
    owners TEXT NOT NULL -- by scope
);

CREATE TABLE tokens (
    seq  {serial},
    id   TEXT NOT NULL UNIQUE,
    hash TEXT NOT NULL UNIQUE,
    doc  TEXT NOT NULL
);

CREATE TABLE members (
    suite TEXT NOT NULL, -- empty for all
    who   TEXT NOT NULL,
    doc   TEXT NOT NULL,
    PRIMARY KEY (suite, who)
);

CREATE TABLE sessions (
    hash    TEXT PRIMARY KEY,
    ends_at BIGINT NOT NULL,
    doc     TEXT NOT NULL -- a Session of package store
);

CREATE TABLE rules (
    seq     {serial},
    id      TEXT NOT NULL UNIQUE,
    suite   TEXT NOT NULL,
    ends_at BIGINT NOT NULL, -- 0 once it is deactivated, whatever a server's clock says
    doc     TEXT NOT NULL
);
CREATE INDEX rules_by_end ON rules (suite, ends_at);

CREATE TABLE snapshots (
    seq   {serial},
    suite TEXT NOT NULL,
    run   TEXT NOT NULL,
    round TEXT NOT NULL,
    data  {bytes} NOT NULL, -- compressed
    UNIQUE (suite, run, round)
);

-- How a run's tests are divided. The first job to ask decides for all.
CREATE TABLE plans (
    suite      TEXT NOT NULL,
    name       TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    data       {bytes} NOT NULL, -- compressed
    PRIMARY KEY (suite, name)
);
CREATE INDEX plans_by_age ON plans (suite, created_at);

CREATE TABLE aliases (
    seq   {serial},
    suite TEXT NOT NULL,
    hash  TEXT NOT NULL, -- of the doc, which may be too long for an index
    doc   TEXT NOT NULL,
    UNIQUE (suite, hash)
);

-- What another vendor's client says over several requests, until it is all there.
CREATE TABLE inbox (
    seq        {serial},
    suite      TEXT NOT NULL,
    topic      TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    data       {bytes} NOT NULL -- compressed
);
CREATE INDEX inbox_by_topic ON inbox (suite, topic, seq);
CREATE INDEX inbox_by_age ON inbox (created_at);

CREATE TABLE labels (
    suite TEXT NOT NULL,
    test  TEXT NOT NULL,
    label TEXT NOT NULL,
    PRIMARY KEY (suite, test, label)
);

CREATE TABLE events (
    seq   {serial},
    id    TEXT NOT NULL UNIQUE,
    suite TEXT NOT NULL,
    doc   TEXT NOT NULL
);
CREATE INDEX events_by_suite ON events (suite, seq);

-- A suite's cases are numbered as they are first seen. A row has those that came together.
CREATE TABLE catalog (
    suite TEXT NOT NULL,
    first BIGINT NOT NULL,
    data  {bytes} NOT NULL, -- compressed
    PRIMARY KEY (suite, first)
);

CREATE TABLE parts (
    seq         {serial},
    suite       TEXT NOT NULL,
    id          TEXT NOT NULL,
    run         TEXT NOT NULL,
    variant     TEXT NOT NULL,
    attempt     BIGINT NOT NULL,
    branch      TEXT NOT NULL,
    started_at  BIGINT NOT NULL,
    received_at BIGINT NOT NULL,
    trusted     BOOLEAN NOT NULL,
    finished    BOOLEAN NOT NULL,
    outcomes    {bytes} NOT NULL, -- spans of cases; see spans.go
    head        TEXT NOT NULL,
    failures    {bytes} NOT NULL, -- see failures.go
    UNIQUE (suite, id)
);
CREATE INDEX parts_by_time ON parts (suite, started_at, seq);
CREATE INDEX parts_by_branch ON parts (suite, branch, started_at, seq);
CREATE INDEX parts_by_run ON parts (suite, run, variant);
CREATE INDEX parts_by_age ON parts (suite, received_at);

-- All else of a part, failures' text included, compressed as one.
CREATE TABLE bodies (
    seq  {key},
    data {bytes} NOT NULL
);

-- A part's durations, in blocks, so that one can be read without the rest; see durations.go.
CREATE TABLE durations (
    block {key},
    data  {bytes} NOT NULL
);

CREATE TABLE watches (
    suite        TEXT PRIMARY KEY,
    pass         BIGINT NOT NULL, -- counts evaluations and changes of settings
    evaluated_at BIGINT NOT NULL, -- 0 if the settings have changed since
    data         {bytes} NOT NULL -- compressed
);

CREATE TABLE channels (
    suite TEXT NOT NULL,
    name  TEXT NOT NULL,
    doc   TEXT NOT NULL, -- an Endpoint, with its secrets
    PRIMARY KEY (suite, name)
);

CREATE TABLE deliveries (
    seq        {serial},
    id         TEXT NOT NULL UNIQUE,
    suite      TEXT NOT NULL,
    channel    TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    due_at     BIGINT NOT NULL, -- 0 once it is sent or given up
    doc        TEXT NOT NULL
);
CREATE INDEX deliveries_by_suite ON deliveries (suite, seq);
CREATE INDEX deliveries_pending ON deliveries (suite, channel, seq) WHERE due_at > 0;

CREATE TABLE triages (
    seq           {serial},
    id            TEXT NOT NULL UNIQUE,
    suite         TEXT NOT NULL,
    test          TEXT NOT NULL,
    watched_until BIGINT NOT NULL, -- 0 unless a flake would reopen its test
    doc           TEXT NOT NULL
);
CREATE INDEX triages_by_test ON triages (suite, test, seq);
CREATE INDEX triages_watched ON triages (suite, watched_until);
