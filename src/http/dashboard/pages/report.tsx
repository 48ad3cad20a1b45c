import type { Child, FC } from 'hono/jsx';
import { agentPath, withQuery } from '../../../domain/paths.ts';
import { type AgentWork, isInTrouble, type Report, type Work, wasAtRest } from '../../../domain/report.ts';
import { plural } from '../../../domain/text.ts';
import type { Task } from '../../../domain/work.ts';
import { costOf, deedsOf, dollars, OUTCOME_WORDS, timeSpent, tokensOf } from '../../../messages/report.ts';
import type { Tone } from '../labels.ts';
import { Badge, Card, ConditionBadge, Empty, Name } from '../parts/basics.tsx';
import { FigureCards, FigureTable, NOTHING, PeriodHeading } from '../parts/figures.tsx';
import { Layout } from '../parts/layout.tsx';
import { Clock } from '../parts/time.tsx';
import type { Range } from '../ranges.ts';

export const REPORT_RANGES: Range[] = ['12h', '24h', '7d', '30d'];
const TASKS_SHOWN = 3;
const AGENTS_SHOWN = 50;

const OUTCOME_TONES: Record<Task['outcome'], Tone> = {
  open: 'info',
  finished: 'working',
  ended: 'idle',
  continued: 'idle',
  replaced: 'idle',
  stopped: 'idle',
  left: 'stuck',
};

const time = (ms: number): string => (ms > 0 ? timeSpent(ms) : NOTHING);

const COLUMNS: Record<string, (work: Work) => Child> = {
  Working: (work) => time(work.workingMs),
  Waiting: (work) => time(work.waitingMs),
  Stuck: (work) => time(work.stuckMs),
  Commits: (work) => work.commits || NOTHING,
  Cost: (work) => costOf(work) ?? NOTHING,
};

/** What has no column, though agents are ranked by it too. */
function otherTimeLost({ idleMs, blockedMs, waitingMs }: Work): (string | false)[] {
  return [
    idleMs > 0 && `${timeSpent(idleMs)} idle`,
    blockedMs > waitingMs && `${timeSpent(blockedMs - waitingMs)} at a limit`,
  ];
}

const TaskLine: FC<{ task: Task }> = ({ task }) => (
  <div class="task">
    <Badge tone={OUTCOME_TONES[task.outcome]}>{OUTCOME_WORDS[task.outcome]}</Badge>
    <span class="clip" title={task.text}>
      {task.text}
    </span>
  </div>
);

const More: FC<{ tasks: Task[] }> = ({ tasks }) => {
  const [earlier, commits] = [tasks.slice(TASKS_SHOWN), tasks.flatMap((task) => task.commits.toReversed())];
  const label = [earlier.length > 0 && plural(earlier.length, 'earlier task'), commits.length > 0 && 'Commits'];
  if (!label.some(Boolean)) return null;
  return (
    <details>
      <summary>{label.filter(Boolean).join(' · ')}</summary>
      {earlier.map((task) => (
        <TaskLine task={task} />
      ))}
      {commits.length > 0 && <pre>{commits.join('\n')}</pre>}
    </details>
  );
};

const Agent: FC<{ agent: AgentWork; until: number; relayName?: string }> = ({ agent, until, relayName }) => {
  const { relay, name, place, state, tasks } = agent;
  const [latest, ...earlier] = tasks.slice(0, TASKS_SHOWN);
  const deeds = deedsOf(agent);
  const notes = [...otherTimeLost(agent), deeds && `Tracker: ${deeds}`, tokensOf(agent)];
  return (
    <li>
      <div class="stack">
        <div class="row">
          <a class="name" href={agentPath(relay, name)}>
            <Name of={name} />
          </a>
          <span class="soft small dotted">
            {[relayName, place?.project, place?.branch].map((part) => part && <Name of={part} />)}
          </span>
        </div>
        {state && isInTrouble(agent) && (
          <div class="task">
            <ConditionBadge condition={state.condition} />
            <span class="clamp">
              For {timeSpent(until - state.from)}. {state.reason}
            </span>
          </div>
        )}
        {latest && <TaskLine task={latest} />}
        {latest?.lastWords && <q class="soft clamp">{latest.lastWords}</q>}
        {earlier.map((task) => (
          <TaskLine task={task} />
        ))}
        <More tasks={tasks} />
      </div>
      <div class="stack">
        <dl>
          {Object.entries(COLUMNS).map(([label, figureOf]) => (
            <div>
              <dt>{label}</dt>
              <dd>{figureOf(agent)}</dd>
            </div>
          ))}
        </dl>
        <p class="soft small dotted number">{notes.map((part) => part && <span>{part}</span>)}</p>
      </div>
    </li>
  );
};

const Headlines: FC<{ totals: Work }> = ({ totals }) => {
  const { tasksDone, commits, workingMs, blockedMs, waitingMs, stuckMs, idleMs, tracker } = totals;
  const tokens = tokensOf(totals);
  const steps = tracker.reminders + tracker.interrupts + tracker.restarts + tracker.alerts;
  const spend = tracker.costUsd > 0 && `${dollars(tracker.costUsd)} on its own model`;
  return (
    <FigureCards
      figures={[
        ['Tasks done', String(tasksDone), plural(commits, 'commit')],
        ['Working', time(workingMs), 'summed over agents'],
        [
          'Waiting for a person',
          time(waitingMs),
          blockedMs > waitingMs ? `and ${timeSpent(blockedMs - waitingMs)} at a limit` : '',
        ],
        ['Stuck', time(stuckMs), idleMs > 0 ? `and ${timeSpent(idleMs)} idle` : ''],
        ['API-equivalent cost', costOf(totals) ?? NOTHING, tokens ?? 'no tokens were counted'],
        ['Steps by the tracker', String(steps), [deedsOf(totals), spend].filter(Boolean).join('; ')],
      ]}
    />
  );
};

interface ReportProps {
  report: Report;
  range: Range;
  relay?: string;
  names: Map<string, string>;
}

export const ReportPage: FC<ReportProps> = ({ report, range, relay, names }) => {
  const { relays, projects, agents } = report;
  const nameOf = (id: string): string => names.get(id) ?? id;
  const active = agents.filter((agent) => !wasAtRest(agent));
  const shown = relay ? active : active.slice(0, AGENTS_SHOWN);
  const notes = [
    agents.length > active.length && `${agents.length - active.length} more at rest throughout`,
    (shown.length < active.length || relays.some(({ listed }) => !listed)) && 'Choose a relay below for all its agents',
  ];
  const totals = { 'Tasks done': (work: Work) => work.tasksDone, ...COLUMNS };
  return (
    <Layout title="Report" section="Report">
      <PeriodHeading title="Report" path="/report" ranges={REPORT_RANGES} range={range} relay={relay} names={names}>
        <span class="soft">
          since <Clock at={report.since} />
        </span>
      </PeriodHeading>
      {relays.length === 0 ? (
        <div class="card">
          <Empty title="No agent was watched in this time">The report fills as the tracker sees agents work.</Empty>
        </div>
      ) : (
        <>
          <Headlines totals={report.totals} />
          <Card id="agents" title={plural(shown.length, 'agent')} note={notes.filter(Boolean).join(' · ')}>
            <ul class="items report">
              {shown.map((agent) => (
                <Agent
                  agent={agent}
                  until={report.until}
                  relayName={relays.length > 1 ? nameOf(agent.relay) : undefined}
                />
              ))}
            </ul>
          </Card>
          {projects.length > 1 && (
            <Card id="projects" title="By project">
              <FigureTable
                heading="Project"
                columns={totals}
                rows={projects.map((work) => ({ name: work.project ?? 'No project', figures: work }))}
              />
            </Card>
          )}
          {relays.length > 1 && (
            <Card id="relays" title="By relay">
              <FigureTable
                heading="Relay"
                columns={totals}
                rows={relays.map((work) => ({
                  name: nameOf(work.relay),
                  href: withQuery('/report', { relay: work.relay, range }),
                  figures: work,
                }))}
              />
            </Card>
          )}
        </>
      )}
    </Layout>
  );
};
