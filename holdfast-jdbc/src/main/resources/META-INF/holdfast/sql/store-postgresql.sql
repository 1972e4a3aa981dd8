-- Holdfast's locks, format 1. Times are microseconds since 1970, by the server's clock.
CREATE TABLE IF NOT EXISTS holdfast_locks (
    id             BYTEA NOT NULL PRIMARY KEY,
    name           BYTEA NOT NULL,
    version        BIGINT NOT NULL,
    token          BIGINT NOT NULL,
    lapses         BIGINT NOT NULL,
    state          BYTEA NOT NULL,
    sole           BIGINT NOT NULL DEFAULT 0,
    mark           BIGINT NOT NULL DEFAULT 0,
    mark_lapses    BIGINT NOT NULL DEFAULT 0,
    mark_note      BYTEA,
    reserved_by    BIGINT NOT NULL DEFAULT 0,
    reserved_until BIGINT NOT NULL DEFAULT 0
);

-- Short-lived messages between clients.
CREATE TABLE IF NOT EXISTS holdfast_messages (
    recipient BIGINT NOT NULL,
    id        BIGINT NOT NULL,
    lapses    BIGINT NOT NULL,
    body      BYTEA NOT NULL,
    PRIMARY KEY (recipient, id)
);
