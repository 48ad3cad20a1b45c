import type { EventRecord } from '../domain/history.ts';
import { redact } from '../domain/redact.ts';
import { errorMessage } from '../domain/text.ts';
import type { Env } from '../env.ts';
import { writeHistory } from '../history/write.ts';
import { log } from '../log.ts';
import { stored } from './stored.ts';

type Deed = Pick<EventRecord, 'by' | 'type' | 'text'> & Partial<Pick<EventRecord, 'relay' | 'agent' | 'incidentId'>>;

/** Records who did what. The deed is already done, so if history cannot take it the log alone keeps it. */
export async function audit(env: Env, ...deeds: Deed[]): Promise<void> {
  const records = deeds.map((deed) => {
    const { relay = null, agent = null } = deed;
    const event = { ...deed, id: crypto.randomUUID(), at: Date.now(), relay, agent, text: redact(deed.text) };
    log('audit', { relay, agent, by: event.by, type: event.type, text: event.text });
    return { kind: 'event' as const, event };
  });
  await stored(writeHistory(env.DB, records)).catch((error: unknown) => {
    log('audit_not_stored', { type: deeds[0]?.type, error: errorMessage(error) }, 'warn');
  });
}
