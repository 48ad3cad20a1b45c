/** Text in quotes, an escaped character, or the body of a here-document: none of it is a command. */
const QUOTED =
  /<<-?\s*['"]?(\w{1,40})['"]?[\s\S]*?(?:^\s*\1$|$(?![\s\S]))|'[^']*'|"[^"\\]*(?:\\[\s\S][^"\\]*)*"|\\[\s\S]/gm;
const HARMLESS_REDIRECT = /\d?>&\d|&?\d?> ?\/dev\/null/g;
const MAX_COMMAND_CHARS = 4000;

const LOOKS =
  /^(?:cd|pwd|ls|cat|head|tail(?!.* -\w*[fF])|nl|wc|grep|rg|find(?!.* -(?:exec|delete))|sed(?!.* -\w*i)|awk|cut|sort|uniq|tr|jq|diff|stat|file|which|tree|echo|printf|true|git(?: -C \S+| --no-pager)* (?:status|diff|log|show|blame|grep|rev-parse|ls-files|branch --show-current))(?: |$)/;
const TIDIES = /^(?:mkdir|touch|mv|chmod|sed|git(?: -C \S+)? (?:add|branch|checkout|switch|restore|stash))(?: |$)/;
/** A walk of a large tree can take minutes. */
const WALKS = /^(?:find|tree|grep.* -\w*[rR])/;

/** The commands of a command line, without what they quote. */
function commandsOf(line: string): string[] {
  const bare = line.slice(0, MAX_COMMAND_CHARS).replace(QUOTED, '_').replace(HARMLESS_REDIRECT, '');
  return bare.split(/[;&|\n(`]/).flatMap((part) => part.trim() || []);
}

/** Every part of the command line only shows files or the state of the repository. */
export function onlyLooks(line: string): boolean {
  const commands = commandsOf(line);
  return commands.length > 0 && commands.every((command) => LOOKS.test(command) && !command.includes('>'));
}

export function finishesAtOnce(line: string): boolean {
  return commandsOf(line).every((command) => (LOOKS.test(command) || TIDIES.test(command)) && !WALKS.test(command));
}
