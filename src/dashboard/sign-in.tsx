import type { VNode } from 'preact';
import { Field, Form } from './parts/form.tsx';
import { Brand } from './parts/icons.tsx';
import { Notice } from './parts/states.tsx';
import { AUTH_MODE } from './session.ts';

const HOW_TO_GET_ONE =
  AUTH_MODE === 'keystone' ? 'openstack token issue -f value -c id' : 'berth token create NAME --role admin';

export function SignIn({ reason, onToken }: { reason?: string; onToken: (token: string) => void }): VNode {
  return (
    <main class="sign-in">
      <Brand />
      <Form class="panel padded stack" onSubmit={({ token = '' }) => onToken(token)}>
        <h1>Sign in</h1>
        {reason && <Notice tone="bad">{reason}</Notice>}
        <Field label="Token" hint="It is kept in this tab only, until you close it or sign out.">
          {/* A header cannot carry anything but ASCII. */}
          <input name="token" type="password" pattern="\s*[!-~]+\s*" autocomplete="off" required autofocus />
        </Field>
        <button class="primary">Sign in</button>
      </Form>
      <p class="muted">
        To get a token: <code>{HOW_TO_GET_ONE}</code>
      </p>
    </main>
  );
}
