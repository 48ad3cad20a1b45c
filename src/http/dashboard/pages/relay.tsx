import type { FC } from 'hono/jsx';
import type { Silence } from '../../../domain/incident.ts';
import { segment, withQuery } from '../../../domain/paths.ts';
import { plural } from '../../../domain/text.ts';
import type { Lesson, RelayStatus } from '../../../domain/views.ts';
import { channelWarnings } from '../../channel-warnings.ts';
import { ACTION_LABELS } from '../labels.ts';
import { Card, ConditionBadge, Empty, Evidence, Folded, Name, Warnings } from '../parts/basics.tsx';
import { Layout } from '../parts/layout.tsx';
import { OpenIncidents } from '../parts/open-incidents.tsx';
import { Dialogs, dialogsOn } from '../parts/pending.tsx';
import { Census, RelayCard } from '../parts/relay-card.tsx';
import { Ago } from '../parts/time.tsx';
import { REFRESH_INTERVAL } from '../refresh.ts';
import { triage } from '../triage.ts';
import { useViewer } from '../viewer.ts';

interface Lessons {
  lessons: Lesson[];
  markdown: string;
}

const LessonItem: FC<{ lesson: Lesson }> = ({ lesson }) => (
  <li id={`lesson/${segment(lesson.signature)}`}>
    <div class="row">
      <ConditionBadge condition={lesson.condition} />
      <span class="soft small dotted">
        <span>{plural(lesson.count, 'time')}</span>
        <span>
          last <Ago at={lesson.lastAt} />
        </span>
        {lesson.endedBy && <span>ended by: {ACTION_LABELS[lesson.endedBy].toLowerCase()}</span>}
      </span>
    </div>
    <Evidence lines={[lesson.subject, lesson.result].filter((line) => line !== undefined)} />
    {lesson.wayOut && <p>What worked: {lesson.wayOut}</p>}
  </li>
);

const LessonsCard: FC<Lessons> = ({ lessons, markdown }) => (
  <Card id="lessons" title="Lessons" note="Used in later reminders and handoffs">
    {lessons.length === 0 ? (
      <Empty title="Nothing learnt yet">Each failure that ends is kept here, with what ended it.</Empty>
    ) : (
      <ul class="items">
        {lessons.map((lesson) => (
          <LessonItem lesson={lesson} />
        ))}
        <li id="markdown">
          <Folded label="As Markdown for an AGENTS.md" text={markdown} />
        </li>
      </ul>
    )}
  </Card>
);

export const RelayPage: FC<{ relay: RelayStatus; silences: Silence[]; lessons?: Lessons }> = ({
  relay,
  silences,
  lessons,
}) => {
  const { waiting, handled } = triage([relay], silences, useViewer().now);
  return (
    <Layout title={relay.name} section="Fleet" refreshMs={REFRESH_INTERVAL}>
      <div class="heading">
        <div class="row">
          <h1>
            <Name of={relay.name} />
          </h1>
          <a class="link small" href={withQuery('/incidents', { relay: relay.id })}>
            Incidents
          </a>
          <a class="link small" href={withQuery('/analytics', { relay: relay.id })}>
            Analytics
          </a>
        </div>
        <Census relays={[relay]} />
      </div>
      <Warnings warnings={channelWarnings([relay])} />
      <Dialogs dialogs={dialogsOn([relay])} />
      <OpenIncidents id="waiting" title="Needs a person" incidents={waiting} />
      <OpenIncidents id="handled" title="In hand" incidents={handled} />
      <RelayCard relay={relay} />
      {lessons && <LessonsCard {...lessons} />}
    </Layout>
  );
};
