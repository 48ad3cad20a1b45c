import type { FC } from 'hono/jsx';
import { agentPath, segment } from '../../../domain/paths.ts';
import type { Pending } from '../../../domain/pending.ts';
import type { AgentSummary, RelayStatus } from '../../../domain/views.ts';
import { answerFields } from '../answer-form.ts';
import { useViewer } from '../viewer.ts';
import { Badge, Card, Name, Where } from './basics.tsx';
import { ActionButton, ActionForm } from './forms.tsx';
import { Since } from './time.tsx';

const MOST_DIALOGS = 30;
const ASKS: Record<Pending['kind'], string> = {
  permission: 'Needs permission',
  question: 'Asks a question',
  plan: 'Has a plan to approve',
};

export interface OpenDialog {
  relay: Pick<RelayStatus, 'id' | 'name' | 'error'>;
  agent: AgentSummary;
  pending: Pending;
}

/** The longest waiting first, so that a new one goes below those being read. */
export function dialogsOn(relays: RelayStatus[]): OpenDialog[] {
  return relays
    .flatMap((relay) =>
      relay.agents.flatMap((agent) => (agent.pending ? { relay, agent, pending: agent.pending } : [])),
    )
    .sort((a, b) => a.agent.since - b.agent.since);
}

interface AnswerProps {
  pending: Pending;
  /** They bind an answer to this one dialog. */
  fields: Record<string, string>;
}

const Question: FC<{ question: NonNullable<Pending['questions']>[number]; textless?: boolean }> = (props) => {
  const { id, text, choices, multiple } = props.question;
  const names = answerFields(id);
  return (
    <fieldset>
      <legend class="lines">{text}</legend>
      {choices.map((choice) => (
        <label class="choice">
          <input
            type={multiple ? 'checkbox' : 'radio'}
            name={multiple ? `${names.choice}.${choice.id}` : names.choice}
            value={choice.id}
            required={!multiple}
          />
          {choice.label}
        </label>
      ))}
      {!props.textless && !multiple && (
        <label class="choice">
          <input type="radio" name={names.choice} value="" />
          Something else
        </label>
      )}
      {!props.textless && (
        <input name={names.text} aria-label="Your own words" placeholder="Your own words" autocomplete="off" />
      )}
    </fieldset>
  );
};

/** Each answer is a form of its own, so that Enter in a refusal's reason can only refuse. */
const Answers: FC<AnswerProps> = ({ pending, fields }) => {
  const { kind, questions, textless, partial } = pending;
  const choices = pending.choices.filter(({ id }) => id !== 'deny');
  return (
    <div class="answers">
      {questions && (
        <ActionForm action="answer" fields={fields} class="stack">
          {questions.map((question) => (
            <Question question={question} textless={textless} />
          ))}
          <button type="submit" class="primary">
            Send {questions.length > 1 ? 'answers' : 'answer'}
          </button>
        </ActionForm>
      )}
      {choices.length > 0 && (
        <div class="controls">
          {choices.map(({ id, label }) => (
            <ActionButton action="answer" fields={{ ...fields, choice: id }} primary={id === 'allow'}>
              {label}
            </ActionButton>
          ))}
        </div>
      )}
      {kind === 'question' && !questions && !textless && !partial && (
        <ActionForm action="answer" fields={fields} class="reply">
          <input name="text" aria-label="Your own words" placeholder="Your own words" autocomplete="off" required />
          <button type="submit">Answer</button>
        </ActionForm>
      )}
      <ActionForm action="answer" fields={{ ...fields, choice: 'deny' }} class="reply">
        {!textless && (
          <input name="text" aria-label="Reason to refuse" placeholder="Reason (optional)" autocomplete="off" />
        )}
        <button type="submit">Refuse</button>
      </ActionForm>
    </div>
  );
};

function obstacle({ relay, pending }: OpenDialog): string | undefined {
  if (relay.error) return 'Its relay cannot be reached, so this may be out of date. Answer it at the terminal.';
  if (!pending.answerable) return 'Answer it at the terminal. To answer from here, its machine needs --allow-answers.';
  return undefined;
}

/** Without the questions, which their form shows. */
function preamble({ text, questions = [] }: Pending): string {
  const asked = questions.map((question) => question.text).join('\n\n');
  return text.endsWith(asked) ? text.slice(0, text.length - asked.length).trimEnd() : text;
}

const Dialog: FC<OpenDialog> = (dialog) => {
  const { relay, agent, pending } = dialog;
  const why = obstacle(dialog);
  const answers = useViewer().session?.role === 'admin' && !why;
  const text = answers ? preamble(pending) : pending.text;
  const options = pending.kind === 'question' && !answers ? (pending.questions ?? [pending]) : [];
  return (
    // The id is this dialog's alone, so a refresh can remove it but never turn it into another.
    <li id={`dialog/${relay.id}/${segment(agent.name)}/${segment(pending.id)}`} class="dialog tone-blocked">
      <div class="row">
        <a class="name" href={agentPath(relay.id, agent.name)}>
          <Name of={agent.name} />
        </a>
        <Badge tone="blocked">{ASKS[pending.kind]}</Badge>
        <span class="soft small">
          for <Since at={agent.since} /> on <Name of={relay.name} />
        </span>
      </div>
      <Where place={agent.place} />
      {answers && (
        <div class="notice changed" role="alert">
          <span>Another dialog was here a moment ago. Read this one first.</span>
          <button type="button" data-reveal="">
            Show its answers
          </button>
        </div>
      )}
      {text && <pre class={`asked ${pending.kind}`}>{text}</pre>}
      {options.map(({ choices }) => (
        <p class="soft small dotted">
          {choices.map(({ label }) => (
            <span>{label}</span>
          ))}
        </p>
      ))}
      {pending.partial && <p class="soft small">Part of it is redacted or cut, so only the terminal can allow it.</p>}
      {why && <p class="soft small">{why}</p>}
      {answers && <Answers pending={pending} fields={{ relay: relay.id, agent: agent.name, pending: pending.id }} />}
    </li>
  );
};

export const Dialogs: FC<{ dialogs: OpenDialog[] }> = ({ dialogs }) =>
  dialogs.length === 0 ? null : (
    <Card
      id="dialogs"
      title="Waiting for an answer"
      note={dialogs.length > MOST_DIALOGS && `The first ${MOST_DIALOGS} of ${dialogs.length}`}
    >
      <ul>
        {dialogs.slice(0, MOST_DIALOGS).map((dialog) => (
          <Dialog {...dialog} />
        ))}
      </ul>
    </Card>
  );
