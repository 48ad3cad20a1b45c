import * as z from 'zod';
import { statusOf } from '../conditions/index.ts';
import { type Analysis, analysisSchema, conditionSchema } from '../domain/analysis.ts';
import { parseJson } from '../domain/json.ts';
import { redact } from '../domain/redact.ts';
import { clip, oneLine } from '../domain/text.ts';

const MAX_REMINDER_CHARS = 600;
const MAX_LINE_CHARS = 300;
const MAX_EVIDENCE = 5;

const verdictSchema = z.object({ ...analysisSchema.shape, reminder: z.string().nullish() }).omit({ status: true });

/** The verdict in the part of JSON Schema that all three providers enforce. Ranges are checked on return. */
const properties = {
  reason: { type: 'string' },
  evidence: { type: 'array', items: { type: 'string' } },
  condition: { type: 'string', enum: conditionSchema.options },
  confidence: { type: 'integer' },
  recommendation: { type: 'string', enum: analysisSchema.shape.recommendation.options },
  safeToType: { type: 'boolean' },
  reminder: { type: 'string' },
} satisfies Record<keyof z.infer<typeof verdictSchema>, object>;

export const VERDICT_JSON_SCHEMA = {
  type: 'object',
  properties,
  required: Object.keys(properties),
  additionalProperties: false,
};

const LINK_OR_SHELL = /\w+:\/\/[^\s"'`]+|\bwww\.\S+|\$\(|&&|\| ?(?:ba|z)?sh\b|\brm -\w+|\bsudo\b/g;

type Reading = { analysis: Analysis; reminder?: string } | { outcome: 'bad_json' | 'invalid_analysis'; detail: string };

function tidy(text: string): string {
  return clip(redact(oneLine(text)), MAX_LINE_CHARS);
}

/** The model has read untrusted text and its words go to an agent, so it may not bring in a link or command. */
function reminderFrom(written: string, draft: string): string | undefined {
  const text = redact(oneLine(written));
  if (!text || text.length > MAX_REMINDER_CHARS || /^[/!#@$]/.test(text)) return undefined;
  const quoted = [...text.matchAll(/`([^`]+)`/g)].map(([, code = '']) => code);
  const bare = text.match(LINK_OR_SHELL) ?? [];
  return [...quoted, ...bare].every((part) => draft.includes(part)) ? text : undefined;
}

export function readVerdict(text: string, draft: string | undefined): Reading {
  const json = parseJson(text.trim().replace(/^```(?:json)?|```$/g, ''));
  if (json === undefined) return { outcome: 'bad_json', detail: 'the answer is not JSON' };
  const parsed = verdictSchema.safeParse(json);
  if (!parsed.success) {
    const fields = new Set(parsed.error.issues.map(({ path }) => String(path[0] ?? 'shape')));
    return { outcome: 'invalid_analysis', detail: `the answer has no valid ${[...fields].join(', ')}` };
  }
  const { reminder, reason, evidence, ...verdict } = parsed.data;
  return {
    analysis: {
      ...verdict,
      status: statusOf(verdict.condition),
      reason: tidy(reason),
      evidence: evidence.slice(0, MAX_EVIDENCE).map(tidy),
    },
    reminder: reminder && draft ? reminderFrom(reminder, draft) : undefined,
  };
}
