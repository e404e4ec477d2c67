import { useState } from 'preact/hooks';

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
      (failure: Error) => setState({ busy: false, error: failure }),
    );
  };
  return { busy, error, run };
}
