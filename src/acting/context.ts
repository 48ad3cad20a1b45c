import type { Assessment } from '../domain/analysis.ts';
import type { Observation } from '../domain/observation.ts';
import type { Job } from '../policy/jobs/job.ts';
import { type RelayClient, RelayError } from '../relays/client.ts';

/** What carrying out a job needs. */
export interface JobContext {
  agent: string;
  client: RelayClient;
  assess(observation: Observation): Assessment;
  /** Stores the job's phase before the step that it names. Throws if the job has been withdrawn meanwhile. */
  checkpoint(phase: Job['phase']): Promise<void>;
  sleep(ms: number): Promise<void>;
}

/** A fresh read. An agent that the relay does not know is gone. */
export async function look({ client, agent }: JobContext): Promise<Observation> {
  try {
    return await client.look(agent);
  } catch (error) {
    if (error instanceof RelayError && error.fault === 'not_found') return { name: agent, process: 'exited' };
    throw error;
  }
}

/** Whether the relay said no. After any other failure the request may have been carried out. */
export function isRefusal(error: unknown): error is RelayError {
  return error instanceof RelayError && ['refused_key', 'rejected', 'not_found', 'unsupported'].includes(error.fault);
}
