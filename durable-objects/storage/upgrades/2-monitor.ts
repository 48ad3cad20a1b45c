// Frozen: it describes the `monitor` document as format 1 stored it, so it imports nothing from the code of today.

interface AgentV1 {
  task?: string;
  ledger: { task?: string };
  episode?: { hindrance?: unknown; lastStep?: string };
  pushes?: string;
  stopped: boolean;
  stoppedAt?: number;
  releasedByUs?: boolean;
  dismissed?: object;
  probation?: object;
}

interface CaseV1 {
  incident: object;
  changedAt?: number;
}

interface MonitorV1 {
  fleet: { cases: CaseV1[]; agents: AgentV1[]; lead: { spell?: unknown }; lastTickAt?: number };
}

/** Takes the `monitor` document from version 1 to 2. */
export function upgradeMonitor(data: unknown): unknown {
  const document = data as MonitorV1;
  const { cases, agents, lead, ...fleet } = document.fleet;
  const { spell, ...leadWatch } = lead;
  return {
    ...document,
    fleet: {
      ...fleet,
      incidents: cases.map(upgradeCase),
      agents: agents.map((agent) => upgradeAgent(agent, fleet.lastTickAt)),
      lead: { ...leadWatch, round: spell },
    },
  };
}

function upgradeCase({ changedAt, incident, ...open }: CaseV1): unknown {
  return { ...open, incident: { ...incident, changedAt } };
}

function upgradeAgent(old: AgentV1, lastTickAt: number | undefined): unknown {
  const { ledger, episode, stopped, stoppedAt, releasedByUs, dismissed, probation, ...agent } = old;
  const { hindrance, lastStep, ...rest } = episode ?? {};
  return {
    ...agent,
    life: lifeOf(old),
    // Nobody knows when it last pushed, and a session must not expire for that.
    heardAt: agent.pushes && lastTickAt,
    task: brief(agent.task),
    budget: { ...ledger, task: brief(ledger.task) },
    episode: episode && { ...rest, outsideCause: hindrance, steps: lastStep ? [{ step: lastStep }] : [] },
  };
}

function lifeOf({ stopped, stoppedAt, releasedByUs, dismissed, probation }: AgentV1): unknown {
  if (stopped) return { stage: 'stopped', at: stoppedAt };
  if (probation) return { stage: 'starting', ...probation, seen: !releasedByUs };
  if (dismissed) return { stage: 'dismissed', ...dismissed };
  return { stage: releasedByUs ? 'replacing' : 'watched' };
}

/** The whole task is in the agent's memory. A budget is kept only while its task reads the same as the agent's. */
function brief(task: string | undefined): string | undefined {
  if (task === undefined || task.length <= 2000) return task;
  return `${task.slice(0, 1999).replace(/[\ud800-\udbff]$/, '')}…`;
}
