-- One row for each commit that changed a subject or a print. The last row is the store's state.
CREATE TABLE commits (
    last_change INTEGER PRIMARY KEY,
    mark INTEGER NOT NULL,
    subjects INTEGER NOT NULL,
    prints INTEGER NOT NULL,
    checksum INTEGER NOT NULL
) STRICT;

CREATE TABLE subjects (
    id INTEGER PRIMARY KEY,
    name INTEGER NOT NULL,
    name_hash INTEGER NOT NULL,
    prints INTEGER NOT NULL
) STRICT;
CREATE INDEX subjects_by_name ON subjects (name_hash);

CREATE TABLE prints (
    id INTEGER PRIMARY KEY,
    subject INTEGER NOT NULL,
    finger INTEGER NOT NULL,
    enrolled_at INTEGER NOT NULL,
    source BLOB NOT NULL,
    checksum INTEGER NOT NULL
) STRICT;
CREATE INDEX prints_by_subject ON prints (subject);

CREATE TABLE names (id INTEGER PRIMARY KEY, sealed BLOB NOT NULL) STRICT;
CREATE TABLE templates (id INTEGER PRIMARY KEY, sealed BLOB NOT NULL) STRICT;
CREATE TABLE images (id INTEGER PRIMARY KEY, sealed BLOB NOT NULL) STRICT;

CREATE TABLE removals (change INTEGER PRIMARY KEY, print INTEGER NOT NULL, removed_at INTEGER NOT NULL) STRICT;
CREATE INDEX removals_by_print ON removals (print);

CREATE TABLE settings (key TEXT PRIMARY KEY, value TEXT NOT NULL, checksum INTEGER NOT NULL) STRICT, WITHOUT ROWID;

CREATE TABLE pairs (list INTEGER, a INTEGER, b INTEGER, PRIMARY KEY (list, a, b)) STRICT, WITHOUT ROWID;
