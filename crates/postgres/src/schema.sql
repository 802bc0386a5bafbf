-- Format 1. A checksum is the CRC-32 that docs/cluster.md describes.

-- One row, which each writer locks until it commits. So changes are numbered in commit order, which a sequence would
-- not give.
CREATE TABLE gallery (format integer NOT NULL);
CREATE UNIQUE INDEX gallery_has_one_row ON gallery ((true));
INSERT INTO gallery VALUES (1);

-- One row for each commit that changed a subject or a print. The last row is the store's state.
CREATE TABLE commits (
    last_change bigint PRIMARY KEY,
    mark bigint NOT NULL,
    subjects bigint NOT NULL,
    prints bigint NOT NULL,
    checksum bigint NOT NULL
);

-- Names are compared byte by byte, so that no update of the system's locales can spoil their index.
CREATE TABLE subjects (id bigint PRIMARY KEY, checksum bigint NOT NULL, name text COLLATE "C" NOT NULL UNIQUE);

-- The key holds the subject, so that a searcher finds its own prints without reading the other shards' templates.
CREATE TABLE prints (
    id bigint,
    subject bigint NOT NULL,
    enrolled_at bigint NOT NULL,
    checksum bigint NOT NULL,
    template_checksum bigint NOT NULL,
    image_checksum bigint,
    finger smallint NOT NULL,
    source bytea NOT NULL,
    template bytea NOT NULL,
    image bytea,
    PRIMARY KEY (id) INCLUDE (subject)
);
CREATE INDEX prints_by_subject ON prints (subject);

CREATE TABLE removals (
    change bigint PRIMARY KEY,
    print bigint NOT NULL UNIQUE,
    subject bigint NOT NULL,
    removed_at bigint NOT NULL
);

CREATE TABLE merges (change bigint PRIMARY KEY, giver bigint NOT NULL, taker bigint NOT NULL);

CREATE TABLE settings (key text COLLATE "C" PRIMARY KEY, value text NOT NULL, checksum bigint NOT NULL);

CREATE TABLE pairs (list bigint, a bigint, b bigint, PRIMARY KEY (list, a, b));

-- ANALYZE would keep samples of these in the catalogue, where a removal does not reach.
ALTER TABLE subjects ALTER name SET STATISTICS 0;
ALTER TABLE prints ALTER source SET STATISTICS 0, ALTER template SET STATISTICS 0, ALTER image SET STATISTICS 0;

-- Neither would compress.
ALTER TABLE prints ALTER template SET STORAGE EXTERNAL, ALTER image SET STORAGE EXTERNAL;

-- A subject's shard, from 1. Ids go up by a subject's number of prints, so a remainder would deal them unevenly.
-- This multiplies by the golden ratio modulo the prime 2^31 - 1, which spreads any stride.
CREATE FUNCTION shard_of(subject bigint, shards integer) RETURNS integer LANGUAGE sql IMMUTABLE PARALLEL SAFE
AS 'SELECT (subject % 2147483647 * 1327217885 % 2147483647 * shards / 2147483647 + 1)::integer';
