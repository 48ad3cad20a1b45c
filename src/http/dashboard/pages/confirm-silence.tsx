import type { FC } from 'hono/jsx';
import { ActionForm } from '../parts/forms.tsx';
import { Layout } from '../parts/layout.tsx';

export const ConfirmSilencePage: FC<{ length: string; fields: Record<string, string> }> = ({ length, fields }) => (
  <Layout title="Silence everything?" section="Silences">
    <ActionForm action="silence" fields={{ ...fields, confirmed: 'yes' }} class="card body narrow" leavesPage>
      <h1>Silence everything?</h1>
      <p>For {length}, no agent on any relay will be reminded or restarted, and nobody will be alerted.</p>
      <div class="controls">
        <a class="button" href="/silences">
          Cancel
        </a>
        <button type="submit" class="danger">
          Silence everything
        </button>
      </div>
    </ActionForm>
  </Layout>
);
