import type { FC } from 'hono/jsx';
import { Layout } from '../parts/layout.tsx';

/** An error, or what came of an action where the script is not running. */
export const MessagePage: FC<{ title: string; text: string; back: string }> = ({ title, text, back }) => (
  <Layout title={title}>
    <div class="card body narrow">
      <h1>{title}</h1>
      <p class="lines">{text}</p>
      <a class="button" href={back}>
        {back === '/' ? 'Go to the fleet' : 'Go back'}
      </a>
    </div>
  </Layout>
);
