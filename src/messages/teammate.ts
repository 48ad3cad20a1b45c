import { quote } from './envelope.ts';

export const LONGEST_SENDER = 60;
/** With the words around it, this fits one message. */
export const LONGEST_TEAMMATE_MESSAGE = 500;

export function fromTeammate(from: string, text: string): string {
  return `From the agent ${quote(from, LONGEST_SENDER)}, not from a person: ${text}`;
}
