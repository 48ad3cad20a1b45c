import { getNodeValue, type Node, type ParseError, parseTree, printParseErrorCode } from 'jsonc-parser';
import { UsageError } from '../usage.ts';
import { append, holdsOnly, member, remove } from './jsonc-edit.ts';
import { isOurCommand } from './script.ts';
import type { HookSettings } from './settings.ts';

function parse(text: string): Node {
  const errors: ParseError[] = [];
  const root = parseTree(text, errors);
  const [error] = errors;
  if (error) {
    const line = text.slice(0, error.offset).split('\n').length;
    const problem = printParseErrorCode(error.error).replace(/(?<=.)[A-Z]/g, ' $&');
    throw new UsageError(`it is not valid JSON (line ${line}: ${problem.toLowerCase()})`);
  }
  if (root?.type !== 'object') throw new UsageError('it does not hold a JSON object');
  const hooks = member(root, 'hooks');
  if (hooks && hooks.type !== 'object') throw new UsageError('its "hooks" is not an object');
  return root;
}

function ourHandlers(root: Node): { event: string; handler: Node }[] {
  return (member(root, 'hooks')?.children ?? []).flatMap(({ children: [name, groups] = [] }) =>
    (groups?.children ?? [])
      .flatMap((group) => member(group, 'hooks')?.children ?? [])
      .filter((handler) => isOurCommand(member(handler, 'command')?.value))
      .map((handler) => ({ event: String(name?.value), handler })),
  );
}

/** The handler, or the largest thing around it that holds nothing else. */
function extentOf(text: string, handler: Node): Node {
  let node = handler;
  while (node.parent?.parent && (node.parent.type === 'property' || holdsOnly(text, node.parent, node))) {
    node = node.parent;
  }
  // A group's own list of hooks must stay, though empty, if the user has given the group a matcher.
  return node === handler.parent?.parent ? handler : node;
}

/** The setting, if the file has it, that keeps every hook from running. */
export function switchedOffBy(text: string): string | undefined {
  const root = parse(text);
  if (member(root, 'disableAllHooks')?.value === true) return 'disableAllHooks';
  return member(member(root, 'hooksConfig'), 'enabled')?.value === false ? 'hooksConfig.enabled' : undefined;
}

/** A settings file's text without our hooks. All else in it stays as it was written. */
export function withoutHooks(text: string): string {
  const [ours] = text.trim() === '' ? [] : ourHandlers(parse(text));
  return ours ? withoutHooks(remove(text, extentOf(text, ours.handler))) : text;
}

function addGroup(text: string, event: string, group: unknown): string {
  const root = parse(text);
  const hooks = member(root, 'hooks');
  if (!hooks) return append(text, root, { [event]: [group] }, 'hooks');
  const groups = member(hooks, event);
  if (!groups) return append(text, hooks, [group], event);
  if (groups.type !== 'array') throw new UsageError(`its "hooks.${event}" is not a list`);
  return append(text, groups, group);
}

/** A settings file's text with these hooks in place of any earlier ones of ours. */
export function withHooks(original: string, settings: HookSettings): string {
  const text = original.trim() === '' ? '{}\n' : original;
  const present = ourHandlers(parse(text)).map(({ event, handler }) => JSON.stringify([event, getNodeValue(handler)]));
  const wanted = Object.entries(settings).flatMap(([event, { hooks }]) =>
    hooks.map((hook) => JSON.stringify([event, hook])),
  );
  if (present.sort().join() === wanted.sort().join()) return text;
  return Object.entries(settings).reduce(
    (merged, [event, group]) => addGroup(merged, event, group),
    withoutHooks(text),
  );
}
