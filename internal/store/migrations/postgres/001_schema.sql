-- +goose Up
-- Times are microseconds since 1970. An empty *_key refers to nothing. A
-- subject is a kind's letter followed by a key. Keys compare bytewise, as in Redis.

CREATE TABLE users (
    key        TEXT COLLATE "C" PRIMARY KEY,
    name       TEXT NOT NULL,
    avatar_url TEXT,
    karma      BIGINT NOT NULL
);

CREATE TABLE posts (
    key            TEXT COLLATE "C" PRIMARY KEY,
    title          TEXT NOT NULL,
    url            TEXT,
    tags           TEXT NOT NULL, -- one per line
    author_key     TEXT COLLATE "C" NOT NULL,
    created_at     BIGINT NOT NULL,
    edited_at      BIGINT,
    comment_count  BIGINT NOT NULL,
    vote_count     BIGINT NOT NULL,
    starting_votes BIGINT NOT NULL,
    view_count     BIGINT NOT NULL,
    starting_views BIGINT NOT NULL
);

CREATE TABLE post_contents (
    key     TEXT COLLATE "C" PRIMARY KEY,
    content TEXT NOT NULL
);

CREATE TABLE comments (
    key             TEXT COLLATE "C" PRIMARY KEY,
    body            TEXT NOT NULL,
    author_key      TEXT COLLATE "C" NOT NULL,
    subject         TEXT COLLATE "C" NOT NULL,
    parent_key      TEXT COLLATE "C" NOT NULL,
    created_at      BIGINT NOT NULL,
    edited_at       BIGINT,
    is_deleted      BOOLEAN NOT NULL,
    reply_count     BIGINT NOT NULL,
    private_channel TEXT NOT NULL,
    vote_count      BIGINT NOT NULL,
    starting_votes  BIGINT NOT NULL
);

CREATE TABLE channels (
    key       TEXT COLLATE "C" PRIMARY KEY,
    name      TEXT NOT NULL,
    is_public BOOLEAN NOT NULL
);

CREATE TABLE members (
    key         TEXT COLLATE "C" PRIMARY KEY,
    channel_key TEXT COLLATE "C" NOT NULL,
    user_key    TEXT COLLATE "C" NOT NULL
);

CREATE TABLE videos (
    key              TEXT COLLATE "C" PRIMARY KEY,
    channel_key      TEXT COLLATE "C" NOT NULL,
    title            TEXT,
    url              TEXT,
    thumbnail_url    TEXT,
    episode          BIGINT,
    duration_seconds DOUBLE PRECISION,
    size_bytes       DOUBLE PRECISION,
    address          TEXT,
    latitude         DOUBLE PRECISION,
    longitude        DOUBLE PRECISION,
    uploaded_at      BIGINT NOT NULL,
    comment_count    BIGINT NOT NULL,
    private_channel  TEXT NOT NULL,
    vote_count       BIGINT NOT NULL,
    starting_votes   BIGINT NOT NULL,
    view_count       BIGINT NOT NULL,
    starting_views   BIGINT NOT NULL
);

CREATE TABLE products (
    key            TEXT COLLATE "C" PRIMARY KEY,
    name           TEXT NOT NULL,
    price          TEXT,
    vote_count     BIGINT NOT NULL,
    starting_votes BIGINT NOT NULL
);

-- A vote's key begins with its subject, so the primary key finds a subject's votes.
CREATE TABLE votes (
    key        TEXT COLLATE "C" PRIMARY KEY,
    subject    TEXT COLLATE "C" NOT NULL,
    user_key   TEXT COLLATE "C" NOT NULL,
    created_at BIGINT NOT NULL
);

CREATE TABLE watch_entries (
    key              TEXT COLLATE "C" PRIMARY KEY,
    user_key         TEXT COLLATE "C" NOT NULL,
    video_key        TEXT COLLATE "C" NOT NULL,
    position_seconds DOUBLE PRECISION NOT NULL,
    watched_at       BIGINT NOT NULL
);
CREATE INDEX watch_entries_by_age ON watch_entries (watched_at);

CREATE TABLE notifications (
    key         TEXT COLLATE "C" PRIMARY KEY,
    user_key    TEXT COLLATE "C" NOT NULL,
    comment_key TEXT COLLATE "C" NOT NULL,
    created_at  BIGINT NOT NULL,
    is_read     BOOLEAN NOT NULL
);

CREATE TABLE check_ins (
    key  TEXT COLLATE "C" PRIMARY KEY,
    days BYTEA NOT NULL
);

CREATE TABLE receipts (
    key        TEXT COLLATE "C" PRIMARY KEY,
    result     TEXT NOT NULL,
    created_at BIGINT NOT NULL
);
CREATE INDEX receipts_by_age ON receipts (created_at);

-- version is the log position of the list's latest change.
CREATE TABLE lists (
    name    TEXT COLLATE "C" PRIMARY KEY,
    size    BIGINT NOT NULL,
    version BIGINT NOT NULL
);
CREATE INDEX lists_empty ON lists (version) WHERE size = 0;

-- A score is null where the list is not sorted by it. born is the log position
-- that added the entry, and since the one that set its scores.
CREATE TABLE entries (
    list       TEXT COLLATE "C" NOT NULL,
    member     TEXT COLLATE "C" NOT NULL,
    time_score BIGINT,
    vote_score BIGINT,
    heat_score BIGINT,
    since      BIGINT NOT NULL,
    born       BIGINT NOT NULL,
    PRIMARY KEY (list, member)
);
CREATE INDEX entries_by_time ON entries (list, time_score, member) WHERE time_score IS NOT NULL;
CREATE INDEX entries_by_votes ON entries (list, vote_score, member, since) WHERE vote_score IS NOT NULL;
CREATE INDEX entries_by_heat ON entries (list, heat_score, member, since) WHERE heat_score IS NOT NULL;

-- The scores that an entry had from log position since until replaced_at.
CREATE TABLE past_entries (
    replaced_at BIGINT NOT NULL,
    list        TEXT COLLATE "C" NOT NULL,
    member      TEXT COLLATE "C" NOT NULL,
    time_score  BIGINT,
    vote_score  BIGINT,
    heat_score  BIGINT,
    since       BIGINT NOT NULL,
    PRIMARY KEY (replaced_at, list, member)
);
CREATE INDEX past_entries_by_time ON past_entries (list, time_score, member, since) WHERE time_score IS NOT NULL;
CREATE INDEX past_entries_by_votes ON past_entries (list, vote_score, member, since) WHERE vote_score IS NOT NULL;
CREATE INDEX past_entries_by_heat ON past_entries (list, heat_score, member, since) WHERE heat_score IS NOT NULL;

CREATE TABLE changes (
    position  BIGINT PRIMARY KEY,
    stamp     BIGINT NOT NULL,
    logged_at BIGINT NOT NULL,
    body      TEXT NOT NULL
);

-- One row, which every write locks first. The log is whole after horizon.
CREATE TABLE state (
    database_id TEXT PRIMARY KEY,
    head        BIGINT NOT NULL,
    stamp       BIGINT NOT NULL,
    horizon     BIGINT NOT NULL,
    vote_weight BIGINT NOT NULL
);
INSERT INTO state VALUES (left(md5(gen_random_uuid()::text), 12), 1, 0, 1, 400);
