import { HOUR, MINUTE, SECOND } from '../../domain/duration.ts';
import type { ToolKind } from '../../domain/observation.ts';
import { onlyLooks } from '../../reading/events/shell.ts';

/** A shorter sleep between checks is a busy loop, unless the answer says that something is under way. */
const HONEST_SLEEP_MS = 10 * SECOND;
const STATUS_REPLY_LENGTH = 600;

const EDIT_TOOL =
  /^\W{0,3}(?:(?:Multi|Notebook)?Edit(?:ed)?|Write(?:File)?|Wrote|Update|Added|edit|write|write_file|replace|apply_patch|patch)\b/;
const CHANGING_TOOL = /\b(?:edit|write(?! stdin)|patch|replace|create|update|insert|delete|remove|rename|move)/;
const PLAN_TOOL = /^(?:todo ?write|write todos|update plan|task (?:create|update))\b/;
const CHANGING_COMMAND =
  /\b(?:sed|perl) -\w{0,3}i|\b(?:mv|cp|rm|mkdir|touch|tee|chmod|ln|install|apply_patch) |\bgit (?:add|commit|apply|checkout|merge|rebase|cherry-pick)|<<|(?<![-=2&<>])>>? ?(?!\/dev\/null)[\w"'~$]{0,60}[./]\w/;
const VIEWING = /^[\w.-]{1,60}\W{1,4}(?:command\W{1,5})?view\b/;
const REPLACING = /\b(?:str_replace|old_str(?:ing)?|file_text)\b/;
const READ =
  /^(?:sleep \S{1,9} ?(?:;|&&) ?)?(?:cat|tail|head|grep|rg|nl|journalctl|(?:docker|kubectl)(?: compose)? logs|Read|Grep|read_file|(?:Bash|Task)Output)\b[^;&\n>]*$/;
const PATH = /(?<![\w./-])[\w.-]{0,80}(?:\/[\w.-]{1,80}){1,20}|(?<![\w./-])[\w-]{1,80}\.[a-z]{1,5}\b(?![.(])/g;

const SLEEP = /\bsleep[ (](\d{1,6}(?:\.\d{1,3})?)([mh]?)/i;
const ONLY_SLEEP = /^(?:\w{1,20}[ (:]{1,2})?sleep \S{1,9}(?: ?(?:;|&&) ?echo [^;&|]{0,80})?$/i;
const WAITING_TOOL = /\b(?:a?wait|poll|sleep \w|(?:bash|task|shell) output|write stdin|inbox)/;
const WAITING_COMMAND =
  /\bgh (?:run (?:watch|view|list)|pr (?:checks|view.*[sS]tatus))|\bkubectl (?:wait|rollout status)/;
/** The call itself was wrong, which no waiting will mend. */
const REFUSED = /^.{0,40}\b(?:unknown|invalid|no such|not found)\b/i;
const UNDER_WAY =
  /\b(?:still (?:running|building|waiting)|in[ _]progress|queued)\b|(?:^|[:=>\t]| {2}) ?"?(?:running|pending|waiting)(?:$|[",.<\t]| {2})/im;

/** What a step is for. `run` is any other command, and `aside` a to-do list, a question or a subagent. */
export type Intent = 'edit' | 'change' | 'look' | 'wait' | 'aside' | 'run';

const INTENTS: Record<Exclude<ToolKind, 'shell'>, Intent> = {
  edit: 'edit',
  read: 'look',
  wait: 'wait',
  plan: 'aside',
  ask: 'aside',
  delegate: 'aside',
};

/** The words of the name that an action starts with: `TaskOutput` and `task_output` are both "task output". */
function nameOf(action: string): string {
  const name = /^\W{0,3}([\w.-]{0,80})/.exec(action)?.[1] ?? '';
  return name.replace(/(?<=[a-z])(?=[A-Z])|[_.-]+/g, ' ').toLowerCase();
}

/** For a source that does not name its tools. */
function guessTool(action: string): Intent | undefined {
  const [head, name] = [action.slice(0, 200), nameOf(action)];
  // One tool may both show and change files, as its arguments say.
  if (VIEWING.test(head)) return 'run';
  if (PLAN_TOOL.test(name)) return 'aside';
  if (EDIT_TOOL.test(action)) return 'edit';
  return REPLACING.test(head) || CHANGING_TOOL.test(name) ? 'change' : undefined;
}

export function intentOf(action: string, kind: ToolKind | undefined): Intent {
  const known = kind === 'shell' ? undefined : kind ? INTENTS[kind] : guessTool(action);
  if (known) return known;
  if (onlyLooks(action) || READ.test(action.replace('2>&1', ''))) return 'look';
  if (CHANGING_COMMAND.test(action)) return 'change';
  return WAITING_TOOL.test(nameOf(action)) || WAITING_COMMAND.test(action.slice(0, 200)) ? 'wait' : 'run';
}

/** The files that an action names near its start. */
export function targetsOf(action: string): string[] {
  return action.slice(0, 200).match(PATH) ?? [];
}

export interface Wait {
  /** How long the action says it sleeps. */
  ms: number;
  /** The agent has reason to get the same answer again. */
  honest: boolean;
}

export function waitOf(intent: Intent, action: string, output: string): Wait | undefined {
  const head = action.slice(0, 200);
  const sleep = SLEEP.exec(head);
  const ms = sleep ? Number(sleep[1]) * (sleep[2] === 'h' ? HOUR : sleep[2] === 'm' ? MINUTE : SECOND) : 0;
  const honest =
    ms >= HONEST_SLEEP_MS ||
    ONLY_SLEEP.test(head) ||
    (intent === 'wait' && !REFUSED.test(output)) ||
    (output.length <= STATUS_REPLY_LENGTH && UNDER_WAY.test(output));
  return honest || sleep ? { ms, honest } : undefined;
}
