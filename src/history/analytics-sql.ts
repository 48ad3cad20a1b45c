// Every statement is bound to the same window: since, until, the relay or null, the bucket size, and now.
// D1 binds numbers as reals, and buckets need integer division.
const SINCE = 'CAST(?1 AS INTEGER)';
const UNTIL = 'CAST(?2 AS INTEGER)';
const SIZE = 'CAST(?4 AS INTEGER)';
const NOW = 'CAST(?5 AS INTEGER)';
const ON_RELAY = '(?3 IS NULL OR relay = ?3)';

const bucketOf = (time: string): string => `CAST(${time} AS INTEGER) / ${SIZE} * ${SIZE}`;

const IN_WINDOW = `at >= ${SINCE} AND at < ${UNTIL} AND at <= ${NOW} AND ${ON_RELAY}`;
const RECOVERED = "body ->> 'resolution' IN ('recovered', 'finished')";
/** Materialized, or a join with it would scan every incident instead of using the index. */
const COUNTED = `counted AS MATERIALIZED (
  SELECT * FROM incidents WHERE ${IN_WINDOW} AND body ->> 'resolution' IS NOT 'merged'
)`;

/** Each span is clipped to the window, then cut at every bucket's edge. */
export const TIME_SQL = `
  WITH RECURSIVE pieces (relay, kind, start, finish) AS (
    SELECT relay,
      CASE WHEN condition IN ('done', 'paused') THEN 'resting' WHEN status = 'error_loop' THEN 'stuck' ELSE status END,
      max(at, ${SINCE}), min(coalesce(ended_at, ${NOW}), ${UNTIL}, ${NOW})
    FROM spans WHERE (ended_at IS NULL OR ended_at > ${SINCE}) AND at < ${UNTIL} AND ${ON_RELAY}
    UNION ALL
    SELECT relay, kind, ${bucketOf('start')} + ${SIZE}, finish FROM pieces WHERE ${bucketOf('start')} + ${SIZE} < finish
  )
  SELECT relay, ${bucketOf('start')} AS bucket, kind || 'Ms' AS kind,
    total(min(finish, ${bucketOf('start')} + ${SIZE}) - start) AS ms
  FROM pieces WHERE finish > start GROUP BY 1, 2, 3`;

export const INCIDENTS_SQL = `
  WITH ${COUNTED}
  SELECT relay, ${bucketOf('at')} AS bucket, condition, count(*) AS incidents, count(body ->> 'escalatedAt') AS alerts,
    total(false_alarm AND body ->> 'escalatedAt' IS NOT NULL) AS falseAlarms
  FROM counted GROUP BY 1, 2, 3`;

export const MODEL_SQL = `
  SELECT relay, ${bucketOf('at')} AS bucket, count(*) AS calls, total(body ->> 'inputTokens') AS inputTokens,
    total(body ->> 'outputTokens') AS outputTokens, total(body ->> 'costUsd') AS costUsd,
    total(body ->> 'costUsd' IS NULL AND body ->> 'inputTokens' > 0) AS unpricedCalls
  FROM model_calls WHERE ${IN_WINDOW} GROUP BY 1, 2`;

export const LADDER_SQL = `
  WITH ${COUNTED}, tries AS (
    SELECT DISTINCT counted.id, relay, value ->> 'step' AS step,
      ${RECOVERED} AND body ->> 'endedBy' = value ->> 'step' AS worked
    FROM counted, json_each(body, '$.tried')
  )
  SELECT relay, step, count(*) AS tried, total(worked) AS worked FROM tries GROUP BY 1, 2`;

/** Percentiles do not add up, so each sample is ranked twice: within its relay, and under a null relay for all. */
export const DURATIONS_SQL = `
  WITH ${COUNTED}, samples AS (
    SELECT relay, 'timeToDetect' AS measure, max(0, at - (body ->> 'since')) AS ms FROM counted WHERE condition <> 'manual'
    UNION ALL
    SELECT relay, 'timeToRecover', max(0, resolved_at - at) FROM counted WHERE ${RECOVERED}
  ), ranked AS (
    SELECT *, row_number() OVER (PARTITION BY relay, measure ORDER BY ms) AS place,
      count(*) OVER (PARTITION BY relay, measure) AS size
    FROM (SELECT * FROM samples UNION ALL SELECT NULL, measure, ms FROM samples)
  )
  SELECT relay, measure, count(*) AS count, round(avg(ms)) AS meanMs,
    round(avg(ms) FILTER (WHERE place IN ((size + 1) / 2, (size + 2) / 2))) AS medianMs,
    min(ms) FILTER (WHERE place * 10 >= size * 9) AS p90Ms
  FROM ranked GROUP BY 1, 2`;
