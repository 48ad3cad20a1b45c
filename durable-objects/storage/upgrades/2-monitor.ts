// Frozen: it describes the `monitor` document as format 1 stored it, so it imports nothing from the code of today.

interface AgentV1 {
  ledger: unknown;
  episode?: { hindrance?: unknown };
}

interface MonitorV1 {
  fleet: { cases: unknown[]; agents: AgentV1[]; lead: { spell?: unknown } };
}

/** Takes the `monitor` document from version 1 to 2. */
export function upgradeMonitor(data: unknown): unknown {
  const document = data as MonitorV1;
  const { cases, agents, lead, ...fleet } = document.fleet;
  const { spell, ...leadWatch } = lead;
  return {
    ...document,
    fleet: { ...fleet, incidents: cases, agents: agents.map(upgradeAgent), lead: { ...leadWatch, round: spell } },
  };
}

function upgradeAgent({ ledger, episode, ...agent }: AgentV1): unknown {
  const { hindrance, ...rest } = episode ?? {};
  return { ...agent, budget: ledger, episode: episode && { ...rest, outsideCause: hindrance } };
}
