-- Who is signed in at the review desk. Only the hash of the cookie is kept.
CREATE TABLE sessions (
    workspace text,
    hash bytea,
    token text NOT NULL,
    expires timestamptz NOT NULL,
    PRIMARY KEY (workspace, hash),
    FOREIGN KEY (workspace, token) REFERENCES tokens ON DELETE CASCADE
);
CREATE INDEX answers_by_age ON answers (workspace, at);
