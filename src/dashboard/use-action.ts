import { useState } from 'preact/hooks';
import { BerthError, NoAnswer } from '../client/client.ts';

/** A change that was sent and not answered. It has not failed: nobody knows yet. */
export class Unconfirmed extends Error {}

/** After a database or a gateway has failed, the change may have been committed too. */
export function isAnswerLost(error: unknown): boolean {
  return error instanceof NoAnswer || (error instanceof BerthError && error.status >= 500);
}

export interface Action {
  readonly busy: boolean;
  readonly error: Error | undefined;
  readonly run: (work: () => Promise<void>) => void;
}

/** Something that a button starts. It keeps the failure to be shown, and ignores a second press meanwhile. */
export function useAction(): Action {
  const [{ busy, error }, setState] = useState<{ busy: boolean; error?: Error }>({ busy: false });
  const run = (work: () => Promise<void>): void => {
    if (busy) return;
    setState({ busy: true });
    work().then(
      () => setState({ busy: false }),
      (failure: Error) => setState({ busy: false, error: isAnswerLost(failure) ? unconfirmed(failure) : failure }),
    );
  };
  return { busy, error, run };
}

function unconfirmed({ message }: Error): Unconfirmed {
  return new Unconfirmed(
    `${message} It may have been done all the same, or still be under way. Look before you repeat it.`,
  );
}
