// Signs in, then shows the dashboard.
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { BerthError } from '../client/client.ts';
import { Loaded } from './parts/states.tsx';
import { AUTH_MODE, keepToken, keptToken, openSession, SessionContext } from './session.ts';
import { Shell } from './shell.tsx';
import { SignIn } from './sign-in.tsx';
import { useLoad } from './use-load.ts';

export function App(): VNode {
  const [token, setToken] = useState(keptToken);
  const [reason, setReason] = useState<string>();
  const change = (next: string | null, why?: string): void => {
    keepToken(next);
    setToken(next);
    setReason(why);
  };
  if (token === null) return <SignIn reason={reason} onToken={change} />;
  return <SignedIn token={token} onEnd={(why) => change(null, why)} />;
}

function SignedIn({ token, onEnd }: { token: string; onEnd: (why?: string) => void }): VNode {
  const session = useLoad(async () => {
    try {
      return await openSession(token, () => onEnd('Your token has expired or was revoked. Sign in again.'));
    } catch (error) {
      if (error instanceof BerthError && error.status === 401) onEnd('Berth does not accept that token.');
      throw error;
    }
  }, [token]);
  return (
    <Loaded from={session}>
      {(opened) => (
        <SessionContext.Provider value={opened}>
          <Shell onSignOut={AUTH_MODE === 'noauth2' ? undefined : () => onEnd()} />
        </SessionContext.Provider>
      )}
    </Loaded>
  );
}
