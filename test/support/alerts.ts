import { expect } from 'vitest';
import type { Alert } from '../../src/domain/alert.ts';
import { MINUTE } from '../../src/domain/duration.ts';
import type { Incident } from '../../src/domain/incident.ts';

export const T0 = Date.UTC(2030, 0, 7);

export function anIncident(changes: Partial<Incident> = {}): Incident {
  return {
    id: 'main~1',
    relay: 'main',
    agent: 'Frontend',
    agents: ['Frontend'],
    condition: 'idle',
    severity: 'warning',
    state: 'escalated',
    reason: 'At the prompt with its task unfinished.',
    evidence: [],
    task: 'Build the login form',
    since: T0,
    openedAt: T0 + 5 * MINUTE,
    tried: [],
    ...changes,
  };
}

export function anAlert(changes: Partial<Alert> = {}, incident: Partial<Incident> = {}): Alert {
  return {
    id: 'main~1:1',
    event: 'trigger',
    at: T0 + 10 * MINUTE,
    incident: anIncident(incident),
    relayName: 'Build box',
    title: 'Frontend has been idle for 10m',
    news: 'A reminder did not help.',
    lastActivity: 'Edited login.tsx',
    lastMessage: 'I will look at the tests next.',
    logLines: ['$ npm test', '2 failed'],
    tried: ['Reminded 5m ago'],
    nextSteps: ['Read its screen.'],
    path: '/relays/main/agents/Frontend',
    ...changes,
  };
}

/** Holds a message to Block Kit's limits, and to the rule that only the tracker's own links are live. */
export function expectValidSlackMessage({ text, blocks }) {
  const expectText = (object, max) => {
    expect(object.text.length).toBeGreaterThan(0);
    expect(object.text.length).toBeLessThanOrEqual(max);
    expect(object.text.isWellFormed()).toBe(true);
    expect(object.text.replace(/<https?:\/\/(tracker\.test|127\.0\.0\.1)[^<>|]*\|[\w ]+>/g, '')).not.toMatch(/[<>]/);
    expect(object.text).not.toMatch(/&(?!amp;|lt;|gt;)/);
    if (object.type === 'mrkdwn') expect(object.verbatim).toBe(true);
  };
  expectText({ text }, 4000);
  expect(blocks.length).toBeLessThanOrEqual(50);
  expect(JSON.stringify(blocks).length).toBeLessThanOrEqual(13_000);
  for (const block of blocks) {
    if (block.label) expectText(block.label, 2000);
    for (const option of block.element?.options ?? []) expectText(option.text, 75);
    if (block.text) expectText(block.text, block.type === 'header' ? 150 : 3000);
    for (const element of block.elements ?? []) {
      if (element.type === 'button') expectText(element.text, 75);
      else expectText(element, 3000);
      if (element.confirm) expectText(element.confirm.text, 300);
    }
  }
}

export function buttonsOf({ blocks }) {
  return blocks.flatMap((block) => (block.type === 'actions' ? block.elements : []));
}

/** A message's words, as a reader sees them. */
export function wordsOf({ blocks }): string {
  return blocks
    .flatMap((block) =>
      block.text || block.label
        ? [block.text ?? block.label]
        : block.elements.map((element) => (element.text?.text ? element.text : element)),
    )
    .map(({ text }) =>
      text.replaceAll('\u00ad', '').replaceAll('&lt;', '<').replaceAll('&gt;', '>').replaceAll('&amp;', '&'),
    )
    .join('\n');
}
