-- Holdfast's locks, format 1. Times are microseconds since 1970, by the server's clock.
CREATE TABLE IF NOT EXISTS holdfast_locks (
    id             BINARY(32) NOT NULL PRIMARY KEY,
    name           LONGBLOB NOT NULL,
    version        BIGINT NOT NULL,
    token          BIGINT NOT NULL,
    lapses         BIGINT NOT NULL,
    state          LONGBLOB NOT NULL,
    sole           BIGINT NOT NULL DEFAULT 0,
    mark           BIGINT NOT NULL DEFAULT 0,
    mark_lapses    BIGINT NOT NULL DEFAULT 0,
    mark_note      BLOB,
    reserved_by    BIGINT NOT NULL DEFAULT 0,
    reserved_until BIGINT NOT NULL DEFAULT 0
) ENGINE = InnoDB;

-- Short-lived messages between clients.
CREATE TABLE IF NOT EXISTS holdfast_messages (
    recipient BIGINT NOT NULL,
    id        BIGINT NOT NULL,
    lapses    BIGINT NOT NULL,
    body      LONGBLOB NOT NULL,
    PRIMARY KEY (recipient, id)
) ENGINE = InnoDB;
