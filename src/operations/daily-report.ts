import type { Config } from '../config/schema.ts';
import type { Alert } from '../domain/alert.ts';
import { DAY } from '../domain/duration.ts';
import { withQuery } from '../domain/paths.ts';
import { redact } from '../domain/redact.ts';
import { errorMessage } from '../domain/text.ts';
import { localTime } from '../domain/zone.ts';
import type { Env } from '../env.ts';
import type { Fetcher } from '../fetching.ts';
import { claimDailyReport, settleDailyReport } from '../history/daily-reports.ts';
import { readReport } from '../history/report.ts';
import { log } from '../log.ts';
import { composeNotice } from '../messages/alert.ts';
import { reportText, reportTitle } from '../messages/report.ts';
import { createNotifiers, enabledChannels } from '../notify/index.ts';
import { DeliveryError } from '../notify/notifier.ts';

/** So that it fits a push notification. */
const AGENTS_SHOWN = 6;
const ALL_RELAYS = '*';

/** Sends the day's report to each channel that has not had it, once its time has come. A late one runs up to now. */
export async function sendDailyReports(env: Env, config: Config, now: number, fetch: Fetcher): Promise<void> {
  if (!config.dailyReport) return;
  const { at, timeZone } = config.dailyReport;
  const [day = '', time = ''] = localTime(now, timeZone).split(' ');
  if (time < at) return;
  const since = now - (Date.parse(`${day}T${time}Z`) - Date.parse(`${day}T${at}Z`)) - DAY;
  const origin = config.publicUrl ?? env.TRACKER_URL;
  const channels = enabledChannels(config);

  for (const notifier of createNotifiers(config, env)) {
    // A channel that is for some relays hears of no others.
    for (const relay of channels.find(({ name }) => name === notifier.name)?.relays ?? [undefined]) {
      const notice = (title: string, text: string): Alert =>
        composeNotice({
          id: `${relay ?? 'all'}~report-${day}`,
          at: now,
          relay: relay ?? ALL_RELAYS,
          relayName: relay ?? 'All relays',
          title,
          text,
          path: withQuery('/report', { relay }),
        });
      const key = `${notifier.name}/${relay ?? ALL_RELAYS}`;
      if (!notifier.wants(notice('', '')) || !(await claimDailyReport(env.DB, day, key, now))) continue;
      try {
        const report = await readReport(env.DB, { relay, since, until: now }, now);
        const alert = notice(reportTitle(report), reportText(report, AGENTS_SHOWN));
        await notifier.send(alert, { fetch, link: origin && origin + alert.path });
      } catch (error) {
        log('daily_report_failed', { channel: notifier.name, error: redact(errorMessage(error)) }, 'error');
        if (!(error instanceof DeliveryError && error.permanent)) continue;
      }
      await settleDailyReport(env.DB, day, key);
    }
  }
}
