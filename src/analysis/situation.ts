import { failingTests, recentErrors, recentSteps } from '../conditions/repetition/index.ts';
import type { Situation } from '../domain/situation.ts';
import type { AgentMemory } from './memory.ts';
import { percentLeft } from './session/context.ts';

const MAX_ERRORS = 5;

export function situationOf(memory: AgentMemory): Situation {
  const { task, lastActivity, logLines, screen, messages, filesChanged, trail, continuityNote, steps, output } = memory;
  const errors = [...recentErrors(steps), ...output.errors.map(({ text }) => text), output.signs.failure?.text ?? ''];
  return {
    task,
    cli: output.framedBy ?? memory.cli,
    lastActivity,
    lastMessage: memory.lastWords,
    steps: recentSteps(steps),
    logLines,
    screen,
    messages,
    errors: [...new Set(errors.filter(Boolean))].slice(-MAX_ERRORS),
    failingTests: failingTests(steps),
    filesChanged,
    lastCommit: memory.workspace?.lastCommit,
    trail,
    continuityNote,
    contextPercentLeft: memory.context?.left ?? percentLeft(memory.session.context),
  };
}
