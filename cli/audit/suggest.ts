import { formatDuration, HOUR, MINUTE } from '../../src/domain/duration.ts';
import type { AgentEvent } from '../../src/domain/observation.ts';
import { hash } from '../../src/domain/text.ts';
import type { Thresholds } from '../../src/domain/thresholds.ts';
import { dollars } from '../../src/messages/report.ts';
import { RecentMap } from '../../src/reading/events/recent-map.ts';

/** A threshold should stand this far above what is healthy. */
const HEADROOM = 1.5;
/** Fewer commands, or days, are too little history to tighten anything by. */
const ENOUGH = { commands: 200, days: 7 };
/** A longer gap is a laptop asleep or a dialog left open, rather than work. */
const LONGEST = { command: 4 * HOUR, reply: 30 * MINUTE };

export interface Suggestion {
  key: string;
  /** As it would be written in the configuration. */
  value: string | number;
  current: string | number | null;
  reason: string;
}

const twoLargest = (times: number[]): number[] => times.sort((a, b) => b - a).slice(0, 2);
const above = (ms: number): number => Math.ceil((ms * HEADROOM) / (5 * MINUTE)) * 5 * MINUTE;
const written = (ms: number): string => formatDuration(ms).replaceAll(' ', '');

/** How long healthy work takes. Only what has happened twice is believed: once may have been a wait for approval. */
export class Pace {
  #commands = 0;
  readonly #slowCommands = new Map<number, number[]>();
  #slowReplies: number[] = [];

  /** A listener for one session's events. */
  follow(): (event: AgentEvent, at: number) => void {
    const started = new RecentMap<number>();
    let askedAt: number | undefined;
    return (event, at) => {
      if (event.subagent || event.kind === 'tokens') return;
      const isReply = event.kind === 'say' || event.kind === 'call';
      if (isReply && askedAt && at - askedAt > MINUTE && at - askedAt < LONGEST.reply) {
        this.#slowReplies = twoLargest([...this.#slowReplies, at - askedAt]);
      }
      askedAt = event.kind === 'result' || event.kind === 'prompt' ? at : undefined;
      if (event.kind === 'call' && event.tool === 'shell' && !event.quick) started.set(event.id, at);
      const from = event.kind === 'result' && !event.step.failed ? started.get(event.id) : undefined;
      if (from && event.kind === 'result' && event.step.action) this.#noteCommand(event.step.action, at - from);
    };
  }

  #noteCommand(command: string, ms: number): void {
    this.#commands++;
    if (ms < MINUTE || ms > LONGEST.command) return;
    const key = hash(command);
    this.#slowCommands.set(key, twoLargest([...(this.#slowCommands.get(key) ?? []), ms]));
  }

  suggest({ commandThreshold, hungThreshold }: Thresholds): Suggestion[] {
    const build = [...this.#slowCommands.values()].reduce((slowest, [, ms = 0]) => Math.max(slowest, ms), 0);
    const [, reply = 0] = this.#slowReplies;
    const command = Math.max(above(build), 2 * hungThreshold);
    const tightens = this.#commands >= ENOUGH.commands && command <= commandThreshold / 2;
    const suggestions: Suggestion[] = [];
    if (above(build) > commandThreshold || tightens) {
      const reason = `no command that succeeded took over ${formatDuration(Math.max(build, MINUTE))} more than once`;
      suggestions.push({
        key: 'commandThreshold',
        value: written(command),
        current: written(commandThreshold),
        reason,
      });
    }
    if (reply > hungThreshold) {
      const reason = `more than one reply took ${formatDuration(reply)} to come`;
      suggestions.push({ key: 'hungThreshold', value: written(above(reply)), current: written(hungThreshold), reason });
    }
    return suggestions;
  }
}

export function suggestBudget(dailyUsd: number[], current: number | undefined): Suggestion[] {
  const days = dailyUsd.filter((usd) => usd > 0).sort((a, b) => a - b);
  const usual = days[Math.ceil(days.length * 0.9) - 1] ?? 0;
  if (current !== undefined || days.length < ENOUGH.days) return [];
  const reason = `nine in ten of your ${days.length} days cost ${dollars(usual)} or less`;
  return [{ key: 'relayBudgetUsd', value: Math.ceil((usual * HEADROOM) / 5) * 5, current: null, reason }];
}
