import { HOUR, MINUTE, SECOND } from '../../domain/duration.ts';

/** A shorter sleep between checks is a busy loop, unless the answer says that something is under way. */
const HONEST_SLEEP_MS = 10 * SECOND;
const STATUS_REPLY_LENGTH = 600;

const EDIT_TOOL =
  /^\W{0,3}(?:(?:Multi|Notebook)?Edit(?:ed)?|Write(?:File)?|Wrote|Update|Added|edit|write|write_file|replace|apply_patch|patch)\b/;
const CHANGING_TOOL = /^[\w.-]{0,60}?(?:edit|write|patch|replace|create|update|insert|delete|remove|rename|move)/i;
const CHANGING_COMMAND =
  /\b(?:sed|perl) -\w{0,3}i|\b(?:mv|cp|rm|mkdir|touch|tee|chmod|ln|install|apply_patch) |\bgit (?:add|commit|apply|checkout|merge|rebase|cherry-pick)|<<|(?<![-=2&<>])>>? ?(?!\/dev\/null)[\w"'~$]{0,60}[./]\w/;
const VIEWING = /^[\w.-]{1,60}\W{1,4}(?:command\W{1,5})?view\b/;
const REPLACING = /\b(?:str_replace|old_str(?:ing)?|file_text)\b/;
const READ =
  /^(?:sleep \S{1,9} ?(?:;|&&) ?)?(?:cat|tail|head|grep|rg|nl|journalctl|(?:docker|kubectl)(?: compose)? logs|Read|Grep|read_file|(?:Bash|Task)Output)\b[^;&\n>]*$/;
const PATH = /(?<![\w./-])[\w.-]{0,80}(?:\/[\w.-]{1,80}){1,20}|(?<![\w./-])[\w-]{1,80}\.[a-z]{1,5}\b(?![.(])/g;

const SLEEP = /\bsleep[ (](\d{1,6}(?:\.\d{1,3})?)([mh]?)/i;
const ONLY_SLEEP = /^(?:\w{1,20}[ (:]{1,2})?sleep \S{1,9}(?: ?(?:;|&&) ?echo [^;&|]{0,80})?$/i;
const WAITING_TOOL =
  /^\W{0,3}[\w.-]{0,60}?(?:wait|poll|sleep_|(?:bash|task|shell)_?output|write_stdin|inbox)|\bgh (?:run (?:watch|view|list)|pr checks)|\bkubectl (?:wait|rollout status)/i;
/** The call itself was wrong, which no waiting will mend. */
const REFUSED = /^.{0,40}\b(?:unknown|invalid|no such|not found)\b/i;
const UNDER_WAY =
  /\b(?:still (?:running|building|waiting)|in[ _]progress|queued)\b|(?:^|[:=>\t]| {2}) ?"?(?:running|pending|waiting)(?:$|[",.<\t]| {2})/im;

/** A CLI's own tool for changing a file, whose output only confirms or shows the change. */
export function isEditTool(action: string): boolean {
  return EDIT_TOOL.test(action);
}

/** One command that only shows a file or a log. */
export function isRead(action: string): boolean {
  return READ.test(action.replace('2>&1', ''));
}

/** Whether the action is meant to change something, as opposed to looking at it. */
export function isChange(action: string): boolean {
  const head = action.slice(0, 200);
  // One tool may both show and change files, as its arguments say.
  if (VIEWING.test(head)) return false;
  return REPLACING.test(head) || isEditTool(action) || CHANGING_TOOL.test(action) || CHANGING_COMMAND.test(action);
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

export function waitOf(action: string, output: string): Wait | undefined {
  const head = action.slice(0, 200);
  const sleep = SLEEP.exec(head);
  const ms = sleep ? Number(sleep[1]) * (sleep[2] === 'h' ? HOUR : sleep[2] === 'm' ? MINUTE : SECOND) : 0;
  const honest =
    ms >= HONEST_SLEEP_MS ||
    ONLY_SLEEP.test(head) ||
    (WAITING_TOOL.test(head) && !REFUSED.test(output)) ||
    (output.length <= STATUS_REPLY_LENGTH && UNDER_WAY.test(output));
  return honest || sleep ? { ms, honest } : undefined;
}
