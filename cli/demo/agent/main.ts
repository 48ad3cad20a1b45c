// A scripted agent for the demo and the tests. It runs no commands and calls no model: it only plays a part.
import { setTimeout as sleep } from 'node:timers/promises';

import type { Role } from '../cast.ts';
import { askByHook } from './hook.ts';
import { Prompt } from './prompt.ts';
import { FAILING_COMMAND, LOOP_STEP, workStep } from './work.ts';

const STEP_MS = 1200;

const inbox: string[] = [];
const prompt = new Prompt((message) => inbox.push(message));
let stepsTaken = 0;

async function work(steps: number): Promise<void> {
  for (let left = steps; left > 0; left--) {
    prompt.print(...workStep(stepsTaken++));
    await sleep(STEP_MS);
  }
}

async function nextMessage(): Promise<string> {
  while (inbox.length === 0) await sleep(STEP_MS / 4);
  return inbox.shift() ?? '';
}

const PARTS: Record<Role, () => Promise<void>> = {
  healthy: () => work(Infinity),

  async forgetful() {
    await work(3);
    await nextMessage();
    await work(Infinity);
  },

  /** Only a person can wake it. */
  async unresponsive() {
    await work(3);
    let message = '';
    while (message !== 'wake up') message = await nextMessage();
    await work(Infinity);
  },

  /** Deaf to reminders. Only a new process, whose handoff names the command to avoid, gets out. */
  async looping() {
    const task = await nextMessage();
    if (task.includes(FAILING_COMMAND)) return work(Infinity);
    for (;;) {
      prompt.print(...LOOP_STEP);
      await sleep(STEP_MS);
    }
  },

  async cautious() {
    await work(2);
    const command = 'rm -rf build/ releases/';
    const key = prompt.ask(['Bash command', `  ${command}`, 'Do you want to proceed?', '❯ 1. Yes', '  2. No']);
    const hook = askByHook(command);
    const answer = await Promise.race([key, hook.verdict]);
    prompt.closeDialog();
    if (typeof answer === 'string') {
      hook.closed();
      prompt.print(`The dialog was answered with ${JSON.stringify(answer)}.`);
    } else if (answer.behavior === 'allow') prompt.print(`$ ${command}`, '  Removed 2 folders');
    else prompt.print(`Keeping both folders. I was told: ${answer.message}`);
    await work(Infinity);
  },
};

// The broker holds an agent's task back until it prints this.
console.log('->pty:ready');
console.clear();
prompt.print();
await PARTS[process.argv[2] as Role]();
