// The executor's line to Berth, which outlasts restarts, failovers and the expiry of a Keystone token.
import { Client } from '../client/client.ts';
import { ApiError, NoServer, type Connection } from '../client/transport.ts';
import { pause } from './pause.ts';

const RETRY_EVERY_MS = 500;
const OUTAGE_LIMIT_MS = 10 * 60_000;

export interface LinkTerms {
  /** A request that hangs is given up after this long, and sent again. */
  readonly answerSeconds: number;
  readonly waitsForever: boolean;
}

export class Link {
  readonly #logIn: () => Connection;
  readonly #terms: LinkTerms;
  readonly #tell: (line: string) => void;
  #client: Client;
  #hasAnswered = false;
  #isDown = false;

  constructor(logIn: () => Connection, terms: LinkTerms, tell: (line: string) => void) {
    this.#logIn = logIn;
    this.#terms = terms;
    this.#tell = tell;
    this.#client = this.#connect();
  }

  /** Repeats the call while Berth is away. Undefined if `until` ended the wait. It always tries once. */
  async persist<Answer>(call: (client: Client) => Promise<Answer>, until: AbortSignal): Promise<Answer | undefined> {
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
    if (error instanceof ApiError) return error.status >= 500 || error.status === 429;
    // Silence from the very start is more likely a wrong URL than an outage.
    return error instanceof NoServer && (this.#hasAnswered || this.#isDown || this.#terms.waitsForever);
  }

  async #loggedIn<Answer>(call: (client: Client) => Promise<Answer>): Promise<Answer> {
    try {
      return await call(this.#client);
    } catch (error) {
      if (!(error instanceof ApiError && error.status === 401)) throw error;
      this.#client = this.#connect();
      return call(this.#client);
    }
  }

  #connect(): Client {
    const connection = this.#logIn();
    const fetch: Connection['fetch'] = (url, init) => {
      const signal = AbortSignal.timeout(Math.round(this.#terms.answerSeconds * 1000));
      return connection.fetch(url, { ...init, signal }).catch((error: unknown) => {
        throw signal.aborted ? new Error('timed out', { cause: { message: 'timed out' } }) : error;
      });
    };
    return new Client({ ...connection, fetch });
  }
}
