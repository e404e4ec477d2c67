// The executor's line to Berth, which outlasts restarts, failovers and the expiry of a Keystone token.
import { BerthClient, BerthError, type ClientOptions, NoAnswer } from '../client/client.ts';
import { pause } from './pause.ts';

const RETRY_EVERY_MS = 500;
const OUTAGE_LIMIT_MS = 10 * 60_000;

export interface LinkTerms {
  /** A request that hangs is given up after this long, and sent again. */
  readonly answerSeconds: number;
  readonly waitsForever: boolean;
}

export class Link {
  readonly #logIn: () => ClientOptions;
  readonly #terms: LinkTerms;
  readonly #tell: (line: string) => void;
  #client: BerthClient;
  #hasAnswered = false;
  #isDown = false;

  constructor(logIn: () => ClientOptions, terms: LinkTerms, tell: (line: string) => void) {
    this.#logIn = logIn;
    this.#terms = terms;
    this.#tell = tell;
    this.#client = this.#connect();
  }

  /** Repeats the call while Berth is away. Undefined if `until` ended the wait. It always tries once. */
  async persist<Answer>(
    call: (client: BerthClient) => Promise<Answer>,
    until: AbortSignal,
  ): Promise<Answer | undefined> {
    const deadline = this.#terms.waitsForever ? Infinity : performance.now() + OUTAGE_LIMIT_MS;
    do {
      try {
        const answer = await this.#loggedIn(call);
        if (this.#isDown) this.#tell('Berth answers again.');
        [this.#hasAnswered, this.#isDown] = [true, false];
        return answer;
      } catch (error) {
        if (!this.#mayPass(error) || performance.now() > deadline) throw error;
        if (!this.#isDown) this.#tell(`${error.message} Waiting for Berth.`);
        this.#isDown = true;
      }
    } while (await pause(RETRY_EVERY_MS, until));
    return undefined;
  }

  #mayPass(error: unknown): error is Error {
    if (error instanceof BerthError) return error.status >= 500 || error.status === 429;
    // Silence from the very start is more likely a wrong URL than an outage.
    return error instanceof NoAnswer && (this.#hasAnswered || this.#isDown || this.#terms.waitsForever);
  }

  async #loggedIn<Answer>(call: (client: BerthClient) => Promise<Answer>): Promise<Answer> {
    try {
      return await call(this.#client);
    } catch (error) {
      if (!(error instanceof BerthError && error.status === 401)) throw error;
      this.#client = this.#connect();
      return call(this.#client);
    }
  }

  #connect(): BerthClient {
    // `persist` does the repeating: it also repeats a lease, since one whose answer was lost only runs out.
    return new BerthClient({ ...this.#logIn(), retries: 0, attemptTimeoutMs: this.#terms.answerSeconds * 1000 });
  }
}
