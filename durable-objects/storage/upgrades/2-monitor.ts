// Frozen: it describes the `monitor` document as format 1 stored it, so it imports nothing from the code of today.

interface AgentV1 {
  task?: string;
  ledger: { task?: string };
  episode?: { hindrance?: unknown };
}

interface CaseV1 {
  incident: object;
  changedAt?: number;
}

interface MonitorV1 {
  fleet: { cases: CaseV1[]; agents: AgentV1[]; lead: { spell?: unknown } };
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
      agents: agents.map(upgradeAgent),
      lead: { ...leadWatch, round: spell },
    },
  };
}

function upgradeCase({ changedAt, incident, ...open }: CaseV1): unknown {
  return { ...open, incident: { ...incident, changedAt } };
}

function upgradeAgent({ ledger, episode, ...agent }: AgentV1): unknown {
  const { hindrance, ...rest } = episode ?? {};
  return {
    ...agent,
    task: brief(agent.task),
    budget: { ...ledger, task: brief(ledger.task) },
    episode: episode && { ...rest, outsideCause: hindrance },
  };
}

/** The whole task is in the agent's memory. A budget is kept only while its task reads the same as the agent's. */
function brief(task: string | undefined): string | undefined {
  if (task === undefined || task.length <= 2000) return task;
  return `${task.slice(0, 1999).replace(/[\ud800-\udbff]$/, '')}…`;
}
