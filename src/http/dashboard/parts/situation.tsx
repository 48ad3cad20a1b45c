import type { Child, FC } from 'hono/jsx';
import type { Situation } from '../../../domain/situation.ts';
import { plural } from '../../../domain/text.ts';
import { Card, Empty, Evidence, Facts, Folded } from './basics.tsx';

/** A screen keeps its layout and scrolls sideways. A log has none to keep, so it wraps. */
const Terminal: FC<{ lines: string[]; label: 'Screen' | 'Log' }> = ({ lines, label }) => (
  <section class={label === 'Screen' ? 'terminal screen' : 'terminal'} tabindex={0} aria-label={label}>
    <pre>{lines.join('\n').trimEnd()}</pre>
  </section>
);

export const Output: FC<{ situation: Situation; note?: string }> = ({ situation: { screen = [], logLines }, note }) => {
  const hasScreen = screen.some((line) => line.trim() !== '');
  if (!hasScreen && logLines.length === 0) {
    return (
      <Card id="output" title="Output">
        <Empty title="No output">Its screen or log appears here when the relay gives one.</Empty>
      </Card>
    );
  }
  const title = hasScreen ? 'Screen' : 'Log';
  return (
    <Card id="output" title={title} note={note}>
      <Terminal lines={hasScreen ? screen : logLines} label={title} />
      {hasScreen && logLines.length > 0 && (
        <div class="body">
          <Folded label="Recent log" text={logLines.join('\n')} />
        </div>
      )}
    </Card>
  );
};

function listed(lines: string[] = []): Child {
  return lines.length > 0 ? <Evidence lines={lines} /> : null;
}

/** What the agent has been doing. Left out when none of it is known. */
export const Work: FC<{ situation: Situation }> = ({ situation }) => {
  const { steps, messages, contextPercentLeft } = situation;
  const rows = {
    'Last activity': situation.lastActivity,
    'Last words': situation.lastMessage !== situation.lastActivity && situation.lastMessage,
    'Last steps': listed(steps.map((step) => [step.action ?? step.say, step.output].filter(Boolean).join(' → '))),
    Errors: listed(situation.errors),
    Tests: situation.failingTests,
    'Files changed': listed(situation.filesChanged),
    'Last commit': situation.lastCommit,
    'Next steps': listed(situation.trail?.nextSteps),
    'Its note': situation.continuityNote,
    Context: contextPercentLeft !== undefined && `${Math.round(contextPercentLeft)}% left`,
    Messages: messages.length > 0 && (
      <Folded
        label={plural(messages.length, 'recent message')}
        text={messages.map(({ from, to, text }) => `${from} → ${to}: ${text}`).join('\n')}
      />
    ),
  };
  return Object.values(rows).some(Boolean) ? (
    <Card id="work" title="Its work">
      <div class="body">
        <Facts rows={rows} />
      </div>
    </Card>
  ) : null;
};
