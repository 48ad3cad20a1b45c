import * as z from 'zod';
import { parseJson } from '../../src/domain/json.ts';
import { type Recording, UNDATED } from './recording.ts';

const snapshotSchema = z.object({
  cols: z.number(),
  screen: z.string(),
  cursor: z.tuple([z.number(), z.number()]).nullish(),
});
const savedSchema = z.union([
  snapshotSchema,
  z.object({ snapshot: snapshotSchema }).transform(({ snapshot }) => snapshot),
  z.object({ body: snapshotSchema }).transform(({ body }) => body),
]);

/** A plain snapshot saved from the broker, whose cursor counts from one. Undefined if the text is something else. */
export function readSnapshot(text: string): Recording | undefined {
  const snapshot = savedSchema.safeParse(parseJson(text)).data;
  if (!snapshot) return undefined;
  const lines = snapshot.screen.split('\n').map((line) => line.trimEnd());
  const cursor = snapshot.cursor ? { row: snapshot.cursor[0] - 1, col: snapshot.cursor[1] - 1 } : undefined;
  return {
    startedAt: UNDATED,
    timed: false,
    samples: () => [{ at: 0, seen: { screen: { cols: snapshot.cols, lines, cursor } } }],
  };
}
