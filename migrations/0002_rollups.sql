-- Lists that read only what they show, the report's records, and rollups.

-- A list is a merge of the three severities, so every choice of relay, condition and severity has its index.
DROP INDEX incidents_by_time;
CREATE INDEX incidents_by_severity ON incidents (severity, at);
CREATE INDEX incidents_by_relay ON incidents (relay, severity, at);
CREATE INDEX incidents_by_condition ON incidents (condition, severity, at);
CREATE INDEX incidents_by_relay_condition ON incidents (relay, condition, severity, at);
CREATE INDEX incidents_unresolved ON incidents (state, at) WHERE state <> 'resolved';
CREATE INDEX events_by_agent ON events (relay, agent, at) WHERE agent IS NOT NULL;
CREATE INDEX events_by_incident ON events (incident_id, at) WHERE incident_id IS NOT NULL;

-- Every name that history knows. `body` says where the agent was last seen.
CREATE TABLE agents (
  relay TEXT NOT NULL,
  agent TEXT NOT NULL,
  body TEXT NOT NULL DEFAULT '{}',
  PRIMARY KEY (relay, agent)
) WITHOUT ROWID;
CREATE INDEX agents_by_name ON agents (agent COLLATE NOCASE, relay);

-- Each agent that has been in an incident, even if it left a shared one before the end.
CREATE TABLE incident_agents (
  relay TEXT NOT NULL,
  agent TEXT NOT NULL,
  at INTEGER NOT NULL,
  id TEXT NOT NULL,
  PRIMARY KEY (relay, agent, at, id)
) WITHOUT ROWID;
CREATE INDEX incident_agents_by_name ON incident_agents (agent COLLATE NOCASE, at, id);

CREATE TABLE tasks (
  relay TEXT NOT NULL,
  agent TEXT NOT NULL,
  at INTEGER NOT NULL,
  ended_at INTEGER,
  body TEXT NOT NULL,
  PRIMARY KEY (relay, agent, at)
) WITHOUT ROWID;
CREATE INDEX tasks_by_end ON tasks (ended_at) WHERE ended_at IS NOT NULL;

CREATE TABLE commits (
  at INTEGER NOT NULL,
  id TEXT NOT NULL,
  relay TEXT NOT NULL,
  agent TEXT NOT NULL,
  body TEXT NOT NULL,
  PRIMARY KEY (at, id)
) WITHOUT ROWID;

-- The agents' tokens. The tracker's own are in `model_calls`.
CREATE TABLE usage (
  at INTEGER NOT NULL,
  id TEXT NOT NULL,
  relay TEXT NOT NULL,
  agent TEXT NOT NULL,
  body TEXT NOT NULL,
  PRIMARY KEY (at, id)
) WITHOUT ROWID;

-- The daily reports that a channel has taken, or is being sent. `day` is the local date.
CREATE TABLE daily_reports (
  day TEXT NOT NULL,
  channel TEXT NOT NULL,
  retry_at INTEGER,
  PRIMARY KEY (day, channel)
) WITHOUT ROWID;

-- One relay's sums for an hour or a UTC day; under the relay '', the whole fleet's `quarters` for an hour.
-- They are always computed afresh from the records, so none is counted twice. The rows are wide, hence the rowid.
CREATE TABLE rollups (
  size INTEGER NOT NULL,
  start INTEGER NOT NULL,
  relay TEXT NOT NULL,
  quarters TEXT NOT NULL,
  figures TEXT NOT NULL,
  projects TEXT NOT NULL,
  agents TEXT NOT NULL,
  UNIQUE (size, start, relay)
);

-- Rollups stand for the hours before `until`, apart from those in `rollup_gaps`. `version` keeps two writers apart.
CREATE TABLE rollup_state (
  until INTEGER NOT NULL,
  version INTEGER NOT NULL
);

-- Times whose rollups are missing or out of date, for one relay or with NULL for all.
CREATE TABLE rollup_gaps (
  id INTEGER PRIMARY KEY,
  relay TEXT,
  since INTEGER NOT NULL,
  until INTEGER NOT NULL
);

-- What is already stored. Its sums would outlast D1's limit on one query, so they are left as a gap for cron to fill.
INSERT OR IGNORE INTO incident_agents (relay, agent, at, id)
  SELECT relay, value, at, incidents.id FROM incidents, json_each(body, '$.agents')
  UNION ALL SELECT relay, agent, at, id FROM incidents WHERE agent IS NOT NULL;
INSERT INTO agents (relay, agent)
  SELECT DISTINCT relay, agent FROM spans UNION SELECT DISTINCT relay, agent FROM incident_agents;
INSERT INTO rollup_state (until, version) VALUES (unixepoch() / 3600 * 3600000, 0);
INSERT INTO rollup_gaps (since, until)
  SELECT first, until FROM rollup_state, (
    SELECT min(at) AS first FROM (
      SELECT min(at) AS at FROM spans UNION ALL SELECT min(at) FROM incidents
      UNION ALL SELECT min(at) FROM actions UNION ALL SELECT min(at) FROM model_calls
    )
  ) WHERE first < until;

-- Triggers keep the rest true in the same transaction as each write, whichever release makes it.

CREATE VIEW changes (relay, since, until) AS SELECT NULL, NULL, NULL;
CREATE TRIGGER changed INSTEAD OF INSERT ON changes BEGIN
  INSERT INTO rollup_gaps (relay, since, until)
    SELECT NEW.relay, NEW.since, min(coalesce(NEW.until, until), until) FROM rollup_state
    WHERE NEW.since < min(coalesce(NEW.until, until), until);
END;

CREATE VIEW sightings (relay, agent) AS SELECT NULL, NULL;
CREATE TRIGGER sighted INSTEAD OF INSERT ON sightings BEGIN
  INSERT INTO agents (relay, agent) SELECT NEW.relay, NEW.agent
    WHERE NOT EXISTS (SELECT 1 FROM agents WHERE relay = NEW.relay AND agent = NEW.agent);
END;

CREATE VIEW incident_writes (relay, at, id, agents) AS SELECT NULL, NULL, NULL, NULL;
CREATE TRIGGER incident_written INSTEAD OF INSERT ON incident_writes BEGIN
  INSERT INTO changes VALUES (NEW.relay, NEW.at, NEW.at + 1);
  INSERT INTO incident_agents (relay, agent, at, id)
    SELECT DISTINCT NEW.relay, value, NEW.at, NEW.id FROM json_each(NEW.agents) WHERE value IS NOT NULL AND NOT EXISTS (
      SELECT 1 FROM incident_agents AS known
      WHERE known.relay = NEW.relay AND known.agent = value AND known.at = NEW.at AND known.id = NEW.id
    );
END;

CREATE TRIGGER incident_added AFTER INSERT ON incidents BEGIN
  INSERT INTO incident_writes VALUES (NEW.relay, NEW.at, NEW.id, json_insert(NEW.body -> 'agents', '$[#]', NEW.agent));
END;
CREATE TRIGGER incident_updated AFTER UPDATE ON incidents BEGIN
  INSERT INTO incident_writes VALUES (NEW.relay, NEW.at, NEW.id, json_insert(NEW.body -> 'agents', '$[#]', NEW.agent));
END;
CREATE TRIGGER incident_agent_added AFTER INSERT ON incident_agents BEGIN
  INSERT INTO sightings VALUES (NEW.relay, NEW.agent);
END;

CREATE TRIGGER delivery_added AFTER INSERT ON deliveries WHEN NEW.outcome = 'delivered' BEGIN
  INSERT INTO changes SELECT relay, at, at + 1 FROM incidents WHERE id = NEW.incident_id;
END;
CREATE TRIGGER delivery_updated AFTER UPDATE ON deliveries WHEN NEW.outcome = 'delivered' BEGIN
  INSERT INTO changes SELECT relay, at, at + 1 FROM incidents WHERE id = NEW.incident_id;
END;

CREATE TRIGGER span_added AFTER INSERT ON spans BEGIN
  INSERT INTO sightings VALUES (NEW.relay, NEW.agent);
  INSERT INTO changes VALUES (NEW.relay, NEW.at, NEW.ended_at);
END;
-- An open span is summed to the end of each hour, so its end changes only what follows it.
CREATE TRIGGER span_updated AFTER UPDATE ON spans BEGIN
  INSERT INTO changes VALUES (NEW.relay, iif(OLD.ended_at IS NULL AND OLD.condition = NEW.condition, NEW.ended_at, NEW.at), NULL);
END;

CREATE TRIGGER task_added AFTER INSERT ON tasks BEGIN
  INSERT INTO changes VALUES (NEW.relay, NEW.ended_at, NEW.ended_at + 1);
END;
CREATE TRIGGER task_updated AFTER UPDATE ON tasks BEGIN
  INSERT INTO changes VALUES (NEW.relay, NEW.ended_at, NEW.ended_at + 1);
END;

CREATE TRIGGER action_added AFTER INSERT ON actions BEGIN
  INSERT INTO changes VALUES (NEW.relay, NEW.at, NEW.at + 1);
END;
CREATE TRIGGER action_updated AFTER UPDATE ON actions WHEN OLD.outcome <> NEW.outcome BEGIN
  INSERT INTO changes VALUES (NEW.relay, NEW.at, NEW.at + 1);
END;

CREATE TRIGGER commit_added AFTER INSERT ON commits BEGIN
  INSERT INTO changes VALUES (NEW.relay, NEW.at, NEW.at + 1);
END;
CREATE TRIGGER usage_added AFTER INSERT ON usage BEGIN
  INSERT INTO changes VALUES (NEW.relay, NEW.at, NEW.at + 1);
END;
CREATE TRIGGER model_call_added AFTER INSERT ON model_calls BEGIN
  INSERT INTO changes VALUES (NEW.relay, NEW.at, NEW.at + 1);
END;
