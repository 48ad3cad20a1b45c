-- Times are Unix milliseconds. `body` is the whole record as JSON, and the columns beside it are for finding it.
-- D1 bills a row for each table and index that a write touches, so tables are WITHOUT ROWID and indexes are few.

CREATE TABLE incidents (
  id TEXT PRIMARY KEY,
  at INTEGER NOT NULL,
  relay TEXT NOT NULL,
  agent TEXT,
  condition TEXT NOT NULL,
  severity TEXT NOT NULL,
  state TEXT NOT NULL,
  resolved_at INTEGER,
  false_alarm INTEGER,
  body TEXT NOT NULL
) WITHOUT ROWID;
CREATE INDEX incidents_by_time ON incidents (at);

-- Apart from the incident, because it is large, is written less often and is left out of lists.
CREATE TABLE incident_contexts (
  id TEXT PRIMARY KEY,
  body TEXT NOT NULL
) WITHOUT ROWID;

CREATE TABLE actions (
  id TEXT PRIMARY KEY,
  at INTEGER NOT NULL,
  relay TEXT NOT NULL,
  agent TEXT,
  incident_id TEXT,
  type TEXT NOT NULL,
  outcome TEXT NOT NULL,
  body TEXT NOT NULL
) WITHOUT ROWID;
CREATE INDEX actions_by_time ON actions (at);
CREATE INDEX actions_by_agent ON actions (relay, agent, at);
CREATE INDEX actions_by_incident ON actions (incident_id, at) WHERE incident_id IS NOT NULL;

CREATE TABLE deliveries (
  incident_id TEXT NOT NULL,
  id TEXT NOT NULL,
  at INTEGER NOT NULL,
  relay TEXT NOT NULL,
  channel TEXT NOT NULL,
  outcome TEXT NOT NULL,
  body TEXT NOT NULL,
  PRIMARY KEY (incident_id, id)
) WITHOUT ROWID;
CREATE INDEX deliveries_by_time ON deliveries (at);

CREATE TABLE events (
  id TEXT PRIMARY KEY,
  at INTEGER NOT NULL,
  relay TEXT,
  agent TEXT,
  incident_id TEXT,
  type TEXT NOT NULL,
  body TEXT NOT NULL
) WITHOUT ROWID;
CREATE INDEX events_by_time ON events (at);

CREATE TABLE spans (
  relay TEXT NOT NULL,
  agent TEXT NOT NULL,
  at INTEGER NOT NULL,
  ended_at INTEGER,
  condition TEXT NOT NULL,
  status TEXT NOT NULL,
  body TEXT NOT NULL,
  PRIMARY KEY (relay, agent, at)
) WITHOUT ROWID;
CREATE INDEX spans_by_end ON spans (ended_at);

CREATE TABLE model_calls (
  at INTEGER NOT NULL,
  id TEXT NOT NULL,
  relay TEXT NOT NULL,
  body TEXT NOT NULL,
  PRIMARY KEY (at, id)
) WITHOUT ROWID;

-- `day` is the start of a UTC day.
CREATE TABLE model_budget (
  day INTEGER PRIMARY KEY,
  calls INTEGER NOT NULL
);

CREATE TABLE silences (
  id TEXT PRIMARY KEY,
  expires_at INTEGER NOT NULL,
  body TEXT NOT NULL
) WITHOUT ROWID;
CREATE INDEX silences_by_expiry ON silences (expires_at);

-- Slack requests already taken, kept for as long as their timestamps would be accepted.
CREATE TABLE slack_requests (
  signature TEXT PRIMARY KEY,
  expires_at INTEGER NOT NULL
) WITHOUT ROWID;

-- Relays added through the API, encrypted.
CREATE TABLE relays (
  id TEXT PRIMARY KEY,
  sealed TEXT NOT NULL,
  updated_at INTEGER NOT NULL
) WITHOUT ROWID;
