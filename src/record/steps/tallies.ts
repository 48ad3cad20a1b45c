import { clip, oneLine } from '../../domain/text.ts';

/** Test runners print their totals last. */
const SUMMARY_LENGTH = 1500;
const MAX_TASKS = 30;

const FAILED =
  /\b(\d{1,6}) (?:tests? )?(?:failed|failing|failures?)\b|\b(?:failures|failed|fail)(?:[:=] ?| )(\d{1,6})\b(?!\.\d| [a-z])/gi;
const PASSED = /\b(\d{1,6}) (?:tests? )?(?:passed|passing)\b|\b(?:passed|pass)(?:[:=] ?| )(\d{1,6})\b(?!\.\d| [a-z])/gi;
const TASK_TOOL = /^\W{0,3}(?:todo_?write|write_?todos|update_?plan|task_?update)/i;
const TASK_NAME = /"(?:content|step|description|taskId)": ?"([^"]{1,200})"/;
const TASK_STATUS = /"status": ?"(\w{1,20})"/;

export interface TestTally {
  failed: number;
  passed?: number;
  line: string;
}

function lastCount(pattern: RegExp, text: string): { count: number; index: number } | undefined {
  const match = [...text.matchAll(pattern)].at(-1);
  return match && { count: Number(match[1] ?? match[2]), index: match.index };
}

/** The totals of a test run, in the wording of the common runners. */
export function testTallyOf(output: string): TestTally | undefined {
  const summary = output.slice(-SUMMARY_LENGTH);
  if (!/fail|pass/i.test(summary)) return undefined;
  const failed = lastCount(FAILED, summary);
  const passed = lastCount(PASSED, summary);
  const found = failed ?? passed;
  if (!found) return undefined;
  const [line = ''] = summary.slice(summary.lastIndexOf('\n', found.index) + 1).split('\n', 1);
  return { failed: failed?.count ?? 0, passed: passed?.count, line: clip(oneLine(line.replace(/={3,}/g, '')), 160) };
}

/** The items that a call to a CLI's to-do tool sets. */
export function taskMarksOf(action: string): { name: string; done: boolean }[] {
  if (!TASK_TOOL.test(action)) return [];
  return action.split('}', MAX_TASKS).flatMap((item) => {
    const name = TASK_NAME.exec(item)?.[1];
    const status = TASK_STATUS.exec(item)?.[1];
    return name && status ? [{ name, done: status === 'completed' }] : [];
  });
}
