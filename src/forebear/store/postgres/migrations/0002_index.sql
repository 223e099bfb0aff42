-- The search index. All of it can be rebuilt from `documents`. `search/postgres/` says how it is used.

CREATE EXTENSION IF NOT EXISTS vector;

-- `token` is new after every update.
-- `length` is that of all records together, in terms. `serial` numbers threads, and records that wait for a vector.
CREATE TABLE index_states (
    workspace text COLLATE "C" PRIMARY KEY REFERENCES workspaces ON DELETE CASCADE,
    version text NOT NULL,
    token text NOT NULL,
    size bigint NOT NULL DEFAULT 0,
    length bigint NOT NULL DEFAULT 0,
    serial bigint NOT NULL DEFAULT 0
);

CREATE TABLE index_files (
    workspace text COLLATE "C" REFERENCES workspaces ON DELETE CASCADE,
    file text COLLATE "C",
    path bytea NOT NULL,
    stamp text NOT NULL,
    PRIMARY KEY (workspace, file)
);

CREATE TABLE index_threads (
    workspace text COLLATE "C" REFERENCES workspaces ON DELETE CASCADE,
    thread text COLLATE "C",
    next_key bigint NOT NULL,
    PRIMARY KEY (workspace, thread)
);

-- What filters and ranking need. A vector has no fixed size, and no index: a workspace's are compared exactly.
CREATE TABLE index_briefs (
    workspace text COLLATE "C" REFERENCES workspaces ON DELETE CASCADE,
    key bigint,
    at double precision,
    starts double precision,
    ends double precision,
    waiting bigint,
    part integer NOT NULL,
    archived boolean NOT NULL,
    learned boolean NOT NULL,
    scope text COLLATE "C" NOT NULL,
    kind text COLLATE "C" NOT NULL,
    entity text COLLATE "C" NOT NULL,
    speaker text COLLATE "C" NOT NULL,
    related text COLLATE "C" NOT NULL,
    gist text NOT NULL,
    replaces text,
    brief text NOT NULL,
    vector halfvec STORAGE MAIN,
    PRIMARY KEY (workspace, key)
);
-- Each is partial, or has the workspace last, so that a look-up by key can never be planned on it.
CREATE INDEX index_briefs_by_entity ON index_briefs (workspace, entity) WHERE entity != '';
CREATE INDEX index_briefs_by_speaker ON index_briefs (workspace, speaker) WHERE speaker != '';
CREATE INDEX index_briefs_by_time ON index_briefs (workspace, at) WHERE at IS NOT NULL;
CREATE INDEX index_briefs_waiting ON index_briefs (workspace, waiting) WHERE waiting IS NOT NULL;
CREATE INDEX index_briefs_archived ON index_briefs (workspace) WHERE archived;
CREATE INDEX index_briefs_replacing ON index_briefs (workspace) WHERE replaces IS NOT NULL;

CREATE TABLE index_records (
    workspace text COLLATE "C" REFERENCES workspaces ON DELETE CASCADE,
    key bigint,
    part integer NOT NULL,
    length integer NOT NULL,
    id text COLLATE "C" NOT NULL,
    digest text COLLATE "C" NOT NULL,
    file text COLLATE "C" NOT NULL,
    fingerprint text NOT NULL,
    path bytea NOT NULL,
    terms text[] NOT NULL,
    record text NOT NULL,
    PRIMARY KEY (workspace, key)
);
CREATE INDEX index_records_by_id ON index_records (id, workspace);
CREATE INDEX index_records_by_digest ON index_records (digest, workspace);
CREATE INDEX index_records_by_file ON index_records (file, workspace);

-- Postings, in a B-tree: row-level security keeps the operators of text search and arrays from using an index.
CREATE TABLE index_terms (
    key bigint,
    count integer NOT NULL,
    length integer NOT NULL,
    workspace text COLLATE "C" REFERENCES workspaces ON DELETE CASCADE,
    term text COLLATE "C",
    scope text COLLATE "C" NOT NULL,
    kind text COLLATE "C" NOT NULL,
    PRIMARY KEY (workspace, term, key) INCLUDE (count, length, scope, kind)
);

-- Statistics would keep samples of purged text, and make a new workspace look empty to the planner.
DO $$
DECLARE each record;
BEGIN
    FOR each IN SELECT attrelid::regclass AS name, attname FROM pg_attribute WHERE attnum > 0 AND attrelid = ANY(
        '{index_files, index_threads, index_briefs, index_records, index_terms}'::regclass[]
    ) AND atttypid = ANY('{text, text[], bytea, halfvec}'::regtype[]) LOOP
        EXECUTE format('ALTER TABLE %s ALTER %I SET STATISTICS 0', each.name, each.attname);
    END LOOP;
END $$;
