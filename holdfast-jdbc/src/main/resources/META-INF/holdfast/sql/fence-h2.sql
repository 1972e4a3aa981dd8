-- Holdfast's fence, format 1. Each lock that has guarded a transaction has two rows.
CREATE TABLE IF NOT EXISTS holdfast_fence (
    id         VARBINARY(32) NOT NULL,
    side       CHAR(1) NOT NULL,
    token      BIGINT NOT NULL,
    lease      BIGINT NOT NULL,
    series     VARCHAR(32) NOT NULL,
    stamped_at BIGINT NOT NULL,
    PRIMARY KEY (id, side)
);
