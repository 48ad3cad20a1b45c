-- A session is a signed cookie, so only those that were signed out are stored, until the cookie would have expired.
CREATE TABLE ended_sessions (
  id TEXT PRIMARY KEY,
  expires_at INTEGER NOT NULL
) WITHOUT ROWID;

-- `source` is a keyed hash of the address.
CREATE TABLE sign_in_failures (
  source TEXT PRIMARY KEY,
  count INTEGER NOT NULL,
  expires_at INTEGER NOT NULL
) WITHOUT ROWID;
CREATE INDEX sign_in_failures_by_expiry ON sign_in_failures (expires_at);
