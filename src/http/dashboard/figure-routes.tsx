import { Hono } from 'hono';
import { DAY, HOUR, startOf } from '../../domain/duration.ts';
import { startOfLocal } from '../../domain/zone.ts';
import { createOperations } from '../../operations/index.ts';
import type { AppEnv } from '../auth.ts';
import { requireSession } from './guards.ts';
import { relayNames } from './page-routes.tsx';
import { AnalyticsPage } from './pages/analytics.tsx';
import { REPORT_RANGES, ReportPage } from './pages/report.tsx';
import { HISTORY_RANGES, RANGES, rangeAmong } from './ranges.ts';
import { render } from './render.tsx';
import { zoneOf } from './zone.ts';

// Their periods begin on the hour or at midnight, so that the first column is whole and comes from rollups.
export const figureRoutes = new Hono<AppEnv>()
  .get('/analytics', requireSession, async (c) => {
    const relay = c.req.query('relay') || undefined;
    const range = rangeAmong(HISTORY_RANGES, c.req.query('range')) ?? '24h';
    const [until, timeZone] = [Date.now(), zoneOf(c)];
    const size = RANGES[range] > DAY ? DAY : HOUR;
    const since = startOfLocal(size, until - RANGES[range] + size, timeZone);
    const analytics = await createOperations(c.env).analytics({ relay, since, until, timeZone });
    const names = new Map(await relayNames(c.env));
    return render(c, <AnalyticsPage {...{ analytics, range, relay, names, timeZone }} />);
  })

  .get('/report', requireSession, async (c) => {
    const relay = c.req.query('relay') || undefined;
    const range = rangeAmong(REPORT_RANGES, c.req.query('range')) ?? '24h';
    const report = await createOperations(c.env).report({ relay, since: startOf(HOUR, Date.now() - RANGES[range]) });
    const names = new Map(await relayNames(c.env));
    return render(c, <ReportPage {...{ report, range, relay, names }} />);
  });
