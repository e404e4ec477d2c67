// SIGTERM and SIGINT, from the first moment of `berth serve`. A container's first process ignores both unless it handles
// them, so Berth cannot leave them to the default while it starts.
import { constants } from 'node:os';

export class StopSignals {
  /** Until Berth listens there is nothing to finish: migrations and the embedded database's set-up are all or nothing. */
  #onSignal: (signal: NodeJS.Signals) => void = () => process.exit(0);

  constructor() {
    for (const name of ['SIGTERM', 'SIGINT'] as const) process.on(name, () => this.#onSignal(name));
  }

  /** The caller stops cleanly after this one. Another ends the process at once. */
  next(): Promise<NodeJS.Signals> {
    return new Promise((received) => {
      this.#onSignal = (first) => {
        this.#onSignal = (second) => process.exit(128 + constants.signals[second]);
        received(first);
      };
    });
  }
}
