import type { Launcher } from '../cli.ts';

export const launch: Launcher = {
  takesText: /^(?:--model|-m|--config|-c|--cd|-C)$/,
  takesTexts: /^--(?:add-dir|image)$/,
  takesSession: /^resume$/,
  choosesSession: /^--last$/,
  withSession: (args, id) => (id ? ['resume', id, ...args] : args),
};
