import type { Analysis, Assessment, Condition, Particulars, Status } from '../domain/analysis.ts';
import type { Pause } from '../domain/clock.ts';
import type { ActionRecord } from '../domain/history.ts';
import type { Incident, LadderStep } from '../domain/incident.ts';
import type { Abilities, Observation, Step } from '../domain/observation.ts';
import type { Pending } from '../domain/pending.ts';
import type { Place } from '../domain/place.ts';
import type { AgentSpend, RelaySpend } from '../domain/spend.ts';
import type { Health, Lesson, Plan, Recovery } from '../domain/views.ts';
import type { Books } from '../domain/work.ts';
import type { Job } from './jobs/job.ts';

/** All that the policy remembers of one relay. It is stored as JSON, so a change of shape needs a migration. */
export interface Fleet {
  /** Numbers incidents, actions and events. */
  sequence: number;
  agents: Agent[];
  incidents: OpenIncident[];
  lead: LeadWatch;
  lessons: Lesson[];
  spend?: RelaySpend;
  /** Ended agents that have been forgotten, while the relay goes on listing them. */
  forgotten?: string[];
  /** The automatic restarts of the last hour. */
  restartTimes: number[];
  pauses: Pause[];
  outage?: { since: number; error: string; polls: number; closed?: boolean };
  reachableSince?: number;
  /** The CLI with which its host answers questions for the model. */
  judge?: string;
  lastTickAt?: number;
  /** When the next tick is due: the next poll, or an earlier deadline. */
  wakeAt: number;
}

export interface Agent {
  name: string;
  /** Whether the relay lists it. If not, it is known only by what it pushes. */
  listed: boolean;
  /** What it pushes, and so whether a reply can reach it. */
  pushes?: 'hooks' | 'heartbeats';
  process: Observation['process'];
  runId?: string;
  /** Our own restarts, counted because some relays cannot tell one run from the next. */
  generation: number;
  sessionId?: string;
  /** The one that the relay last gave. */
  listedSessionId?: string;
  cli?: string;
  place?: Place;
  /** The dialog that it waits at. */
  pending?: Pending;
  /** Absent where the relay reported that dialog. */
  dialogHook?: DialogHook;
  /** Others whose hooks are held, to be shown once that one has ended. */
  laterDialogs?: OpenDialog[];
  /** The ids of the latest dialogs known to have been answered. */
  closedDialogs?: string[];
  task?: string;
  lastActivity?: string;
  can: Abilities;
  /** When its output was last really read. */
  readAt: number;
  /** When it was last judged: on being read, or by its own events where it cannot be. */
  assessedAt?: number;
  /** When a person closed the incident about its going unread. */
  unreadClosedAt?: number;
  assessment: Assessment;
  /** The condition whose stretch is open in history. */
  span?: { condition: Condition; reason: string; from: number; status?: Status; resting?: true };
  life: Life;
  /** A person was using its terminal when that was last read. */
  attended?: boolean;
  /** When it last pushed anything. */
  heardAt?: number;
  decision: Decision;
  next?: Plan;
  episode?: Episode;
  budget: TaskBudget;
  /** Waiting to be carried out, in order. */
  jobs: Job[];
  /** The latest actions, which jobs refer to by id. */
  actions: ActionRecord[];
  /** Hashes of the messages it has had, so that none is sent twice. */
  heard: number[];
  handoffNoteAsked?: boolean;
  health: Health;
  recoveries: Recovery[];
  opinion?: Opinion;
  modelCalls: number;
  books?: Books;
  spend?: AgentSpend;
  /** It has worked since it last finished, so its next finish is news. */
  seenWorking?: boolean;
}

export interface OpenDialog {
  pending: Pending;
  hook?: DialogHook;
}

/** The hook that reported a dialog. */
export interface DialogHook {
  heldBy: 'tracker' | 'host';
  subagent?: string;
}

/** Where an agent stands with the tracker. `process` is only what the relay last said. */
export type Life =
  | { stage: 'watched' }
  /** We have ended its run in order to start another, so its release is not a person's wish. */
  | { stage: 'replacing' }
  | GracePeriod
  /** A person closed its incident: this condition raises nothing more until there has been progress. */
  | { stage: 'dismissed'; condition: Condition; at: number }
  /** A person stopped its turn, or quit. Nothing is done to it until a person speaks to it again. */
  | { stage: 'held'; by: NonNullable<Assessment['hold']>['by']; at: number }
  /** Stopped on purpose, by us if `at` is set. It raises nothing until it runs again. */
  | { stage: 'stopped'; at?: number };

/** A new process that has yet to show that it works. */
export interface GracePeriod {
  stage: 'starting';
  since: number;
  expectsWork: boolean;
  /** The relay has listed the new run. Until then, a release is the old one's. */
  seen: boolean;
}

export type DecisionName =
  | 'new'
  | 'healthy'
  | 'at_rest'
  | 'unconfirmed'
  | 'lead_waiting'
  | 'unsure'
  | 'within_threshold'
  | 'consulting'
  | 'ask_for_handoff'
  | 'digest'
  | 'remind'
  | 'remind_skipped'
  | 'escalate'
  | 'shared_cause'
  | 'with_person'
  | 'waiting_for_reset'
  | 'restart'
  | 'restart_held'
  | 'task_blocked'
  | 'in_hand'
  | 'grace'
  | 'watching'
  | 'recovering'
  | 'resolved'
  | 'silenced'
  | 'dismissed'
  | 'held'
  | 'stopped';

/** What was done about an agent on its last tick, doing nothing included, and why. */
export interface Decision {
  name: DecisionName;
  text: string;
}

/** One agent's way up the ladder. Several episodes may share an incident. */
export interface Episode {
  incidentId: string;
  condition: Condition;
  particulars: Particulars;
  /** The last tick that saw the trouble. Only progress after it counts as recovery. */
  troubleAt: number;
  /** The last tick that saw it held up by something outside it, and by what. */
  outsideCause?: { condition: Condition; at: number };
  nudges: Nudge[];
  skipsReminders: boolean;
  escalatedFor: Condition[];
  /** The reasons for which a restart has been held back, each recorded once. */
  heldBack: string[];
  /** The latest steps taken or queued. One that comes to nothing is struck out, so that it gets no credit. */
  steps: { step: LadderStep; actionId?: string }[];
  /** Fixed when first seen, since a banner left on screen would read as tomorrow's reset. */
  resetAt?: number;
  limitSince?: number;
  /** A person has been told that a limit did not clear. */
  limitOverdue?: boolean;
  /** When it was seen to ask something else, after a person had been told of its last question. */
  askedAgainAt?: number;
  recoveringSince?: number;
  wayOut?: string;
}

/** A reminder within an episode. `lost` could not be delivered; `impossible` had no way to go; `observed` was only recorded. */
export interface Nudge {
  actionId: string;
  at: number;
  about: Condition;
  fate: 'queued' | 'sent' | 'lost' | 'impossible' | 'observed';
  sentAt?: number;
  /** The condition's count at the time. */
  count?: number;
}

/** What one task has cost so far. */
export interface TaskBudget {
  task?: string;
  restarts: number;
  lastRestartAt?: number;
  /** The steps before the last restart, for the handoff of a run that ends before it has taken any. */
  before?: { generation: number; steps: Step[] };
  incidentsThisRun: number;
  blocked: boolean;
}

/** An open incident, and what a person has heard of it. */
export interface OpenIncident {
  incident: Incident;
  /** Other agents in the same condition join it. */
  shared: boolean;
  /** Those who were in it and are no longer. They are listed again once it is resolved. */
  left?: string[];
  /** The reminders had by agents that left while it stayed open. */
  reminded?: { name: string; actionIds: string[] }[];
  /** Waiting to go out, merged into one alert. */
  news: string[];
  alertedAt?: number;
  repeats: number;
  agentsTold: number;
  /** Its agent's dialog, and how an alert showed it, once one has. */
  dialog?: { id: string; shownAt?: number; answerable?: boolean };
  handoff?: string;
}

export interface LeadWatch {
  /** When the lead was sent anything in the last hour. */
  messageTimes: number[];
  /** The teammates out of work that a digest has covered, or is about to. */
  announced: string[];
  /** Teammates' escalations that the lead has yet to hear of. */
  news: { agent: string; text: string }[];
  round?: NoticeRound;
}

/** A stretch in which the lead has something to act on. */
export interface NoticeRound {
  since: number;
  notices: number;
  lastNoticeId?: string;
  /** The notices that were about teammates out of work. */
  digests: number;
  lastDigestAt?: number;
  /** Those whom the last digest named. */
  told: string[];
}

/** The model's reading of one piece of evidence. Without `outcome` it has been asked and has not answered. */
export interface Opinion {
  key: number;
  at: number;
  outcome?: string;
  analysis?: Analysis;
  reminder?: string;
  /** A step is being held for it. */
  awaited?: boolean;
  /** Its reading stands in place of the rules' at present. */
  inForce?: boolean;
}

export function newFleet(): Fleet {
  return {
    sequence: 0,
    agents: [],
    incidents: [],
    lead: { messageTimes: [], announced: [], news: [] },
    lessons: [],
    restartTimes: [],
    pauses: [],
    wakeAt: 0,
  };
}

export function newBudget(task: string | undefined): TaskBudget {
  return { task, restarts: 0, incidentsThisRun: 0, blocked: false };
}
