CREATE TABLE tokens (
    workspace text REFERENCES workspaces ON DELETE CASCADE,
    id text,
    hash bytea NOT NULL,
    name text NOT NULL,
    scope text NOT NULL,
    permission text NOT NULL,
    created timestamptz NOT NULL,
    expires timestamptz NOT NULL,
    revoked timestamptz,
    PRIMARY KEY (workspace, id)
);

-- The answer to each write that came with an idempotency key. It commits with the write itself.
CREATE TABLE answers (
    workspace text REFERENCES workspaces ON DELETE CASCADE,
    token text,
    key text,
    request text NOT NULL,
    answer bytea,
    at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (workspace, token, key)
);

-- Requests in the current minute. Losing it in a crash costs nothing.
CREATE UNLOGGED TABLE rates (
    workspace text,
    token text,
    minute bigint NOT NULL,
    requests integer NOT NULL,
    PRIMARY KEY (workspace, token)
);
