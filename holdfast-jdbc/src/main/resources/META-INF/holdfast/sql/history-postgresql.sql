-- Holdfast's history of holds, format 1. Times are microseconds since 1970, by the server's clock.
CREATE TABLE IF NOT EXISTS holdfast_history (
    place   BIGINT NOT NULL PRIMARY KEY,
    written BIGINT NOT NULL,
    lapses  BIGINT NOT NULL,
    body    BYTEA NOT NULL
);

-- One row, which gives each text its place.
CREATE TABLE IF NOT EXISTS holdfast_history_head (
    id         INT NOT NULL PRIMARY KEY,
    next_place BIGINT NOT NULL,
    cut_at     BIGINT NOT NULL
);
