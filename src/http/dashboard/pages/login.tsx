import type { FC } from 'hono/jsx';
import { LONGEST_ACTOR } from '../../auth.ts';
import { Layout } from '../parts/layout.tsx';

export const LoginPage: FC<{ next: string; problem?: string }> = ({ next, problem }) => (
  <Layout title="Sign in">
    <form class="card body narrow" method="post" action="/login">
      <h1>Sign in</h1>
      <p class="soft">
        Use <code>TRACKER_TOKEN</code>, or <code>TRACKER_READ_TOKEN</code> to look without touching.
      </p>
      {problem && (
        <p class="notice tone-stuck" role="alert">
          {problem}
        </p>
      )}
      <input type="hidden" name="next" value={next} />
      <label>
        Your name, for the record (optional)
        <input name="name" maxlength={LONGEST_ACTOR} autocomplete="username" />
      </label>
      <label>
        Token
        <input name="token" type="password" required autocomplete="current-password" />
      </label>
      <button type="submit" class="primary">
        Sign in
      </button>
    </form>
  </Layout>
);
