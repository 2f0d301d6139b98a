-- +goose Up
-- Times are microseconds since 1970. An empty *_key refers to nothing. A
-- subject is a kind's letter followed by a key.

CREATE TABLE users (
    key        TEXT PRIMARY KEY,
    name       TEXT NOT NULL,
    avatar_url TEXT,
    karma      INTEGER NOT NULL
) WITHOUT ROWID;

CREATE TABLE posts (
    key            TEXT PRIMARY KEY,
    title          TEXT NOT NULL,
    url            TEXT,
    tags           TEXT NOT NULL, -- one per line
    author_key     TEXT NOT NULL,
    created_at     INTEGER NOT NULL,
    edited_at      INTEGER,
    comment_count  INTEGER NOT NULL,
    vote_count     INTEGER NOT NULL,
    starting_votes INTEGER NOT NULL,
    view_count     INTEGER NOT NULL,
    starting_views INTEGER NOT NULL
) WITHOUT ROWID;

CREATE TABLE post_contents (
    key     TEXT NOT NULL PRIMARY KEY,
    content TEXT NOT NULL
);

CREATE TABLE comments (
    key             TEXT NOT NULL PRIMARY KEY,
    body            TEXT NOT NULL,
    author_key      TEXT NOT NULL,
    subject         TEXT NOT NULL,
    parent_key      TEXT NOT NULL,
    created_at      INTEGER NOT NULL,
    edited_at       INTEGER,
    is_deleted      BOOLEAN NOT NULL,
    reply_count     INTEGER NOT NULL,
    private_channel TEXT NOT NULL,
    vote_count      INTEGER NOT NULL,
    starting_votes  INTEGER NOT NULL
);

CREATE TABLE channels (
    key       TEXT PRIMARY KEY,
    name      TEXT NOT NULL,
    is_public BOOLEAN NOT NULL
) WITHOUT ROWID;

CREATE TABLE members (
    key         TEXT PRIMARY KEY,
    channel_key TEXT NOT NULL,
    user_key    TEXT NOT NULL
) WITHOUT ROWID;

CREATE TABLE videos (
    key              TEXT NOT NULL PRIMARY KEY,
    channel_key      TEXT NOT NULL,
    title            TEXT,
    url              TEXT,
    thumbnail_url    TEXT,
    episode          INTEGER,
    duration_seconds REAL,
    size_bytes       REAL,
    address          TEXT,
    latitude         REAL,
    longitude        REAL,
    uploaded_at      INTEGER NOT NULL,
    comment_count    INTEGER NOT NULL,
    private_channel  TEXT NOT NULL,
    vote_count       INTEGER NOT NULL,
    starting_votes   INTEGER NOT NULL,
    view_count       INTEGER NOT NULL,
    starting_views   INTEGER NOT NULL
);

CREATE TABLE products (
    key            TEXT PRIMARY KEY,
    name           TEXT NOT NULL,
    price          TEXT,
    vote_count     INTEGER NOT NULL,
    starting_votes INTEGER NOT NULL
) WITHOUT ROWID;

-- A vote's key begins with its subject, so the primary key finds a subject's votes.
CREATE TABLE votes (
    key        TEXT PRIMARY KEY,
    subject    TEXT NOT NULL,
    user_key   TEXT NOT NULL,
    created_at INTEGER NOT NULL
) WITHOUT ROWID;

CREATE TABLE watch_entries (
    key              TEXT PRIMARY KEY,
    user_key         TEXT NOT NULL,
    video_key        TEXT NOT NULL,
    position_seconds REAL NOT NULL,
    watched_at       INTEGER NOT NULL
) WITHOUT ROWID;
CREATE INDEX watch_entries_by_age ON watch_entries (watched_at);

CREATE TABLE notifications (
    key         TEXT PRIMARY KEY,
    user_key    TEXT NOT NULL,
    comment_key TEXT NOT NULL,
    created_at  INTEGER NOT NULL,
    is_read     BOOLEAN NOT NULL
) WITHOUT ROWID;

CREATE TABLE check_ins (
    key  TEXT NOT NULL PRIMARY KEY,
    days BLOB NOT NULL
);

CREATE TABLE receipts (
    key        TEXT PRIMARY KEY,
    result     TEXT NOT NULL,
    created_at INTEGER NOT NULL
) WITHOUT ROWID;
CREATE INDEX receipts_by_age ON receipts (created_at);

-- version is the log position of the list's latest change.
CREATE TABLE lists (
    name    TEXT PRIMARY KEY,
    size    INTEGER NOT NULL,
    version INTEGER NOT NULL
) WITHOUT ROWID;
CREATE INDEX lists_empty ON lists (version) WHERE size = 0;

-- A score is null where the list is not sorted by it. born is the log position
-- that added the entry, and since the one that set its scores.
CREATE TABLE entries (
    list       TEXT NOT NULL,
    member     TEXT NOT NULL,
    time_score INTEGER,
    vote_score INTEGER,
    heat_score INTEGER,
    since      INTEGER NOT NULL,
    born       INTEGER NOT NULL,
    PRIMARY KEY (list, member)
) WITHOUT ROWID;
CREATE INDEX entries_by_time ON entries (list, time_score, member) WHERE time_score IS NOT NULL;
CREATE INDEX entries_by_votes ON entries (list, vote_score, member, since) WHERE vote_score IS NOT NULL;
CREATE INDEX entries_by_heat ON entries (list, heat_score, member, since) WHERE heat_score IS NOT NULL;

-- The scores that an entry had from log position since until replaced_at.
CREATE TABLE past_entries (
    replaced_at INTEGER NOT NULL,
    list        TEXT NOT NULL,
    member      TEXT NOT NULL,
    time_score  INTEGER,
    vote_score  INTEGER,
    heat_score  INTEGER,
    since       INTEGER NOT NULL,
    PRIMARY KEY (replaced_at, list, member)
) WITHOUT ROWID;
CREATE INDEX past_entries_by_time ON past_entries (list, time_score, member, since) WHERE time_score IS NOT NULL;
CREATE INDEX past_entries_by_votes ON past_entries (list, vote_score, member, since) WHERE vote_score IS NOT NULL;
CREATE INDEX past_entries_by_heat ON past_entries (list, heat_score, member, since) WHERE heat_score IS NOT NULL;

CREATE TABLE changes (
    position  INTEGER PRIMARY KEY,
    stamp     INTEGER NOT NULL,
    logged_at INTEGER NOT NULL,
    body      TEXT NOT NULL
);

-- One row, which every write locks first. The log is whole after horizon.
CREATE TABLE state (
    database_id TEXT NOT NULL PRIMARY KEY,
    head        INTEGER NOT NULL,
    stamp       INTEGER NOT NULL,
    horizon     INTEGER NOT NULL,
    vote_weight INTEGER NOT NULL
);
INSERT INTO state VALUES (lower(hex(randomblob(6))), 1, 0, 1, 400);
