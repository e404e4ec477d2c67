import type { Pace } from '../../support/pacing.ts';
import { LEVEL, type Option, type Ranking } from './ranking.ts';

/** How many hosts are ranked before the script starts, and if it reads past those. After that, all are. */
const FIRST_COUNT = 8;
const SECOND_COUNT = 128;
/** Each of them may have to search every host. */
export const RANKINGS_PER_SCRIPT = 3;

/** The hosts that a script is shown, the best first. */
export interface Offer {
  /** Those that are ranked so far. */
  readonly options: readonly Option[];
  /** Unless those are all: adds some more to `options`, or all the rest, and gives what it added. */
  readonly more?: ((all: boolean) => Promise<{ options: readonly Option[]; isLast: boolean }>) | undefined;
}

/** Ranks hosts only as far as a script reads them. The draft must stay as it is meanwhile. */
export class ScriptCandidates {
  readonly #ranking: Ranking;
  readonly #pace: Pace;
  readonly #active: Option[] = [];
  #ranked: readonly Option[] = [];
  #count = 0;

  constructor(ranking: Ranking, pace: Pace) {
    this.#ranking = ranking;
    this.#pace = pace;
  }

  /** The active hosts must be asked for first. The others are a last resort, and come all at once. */
  async offerAt(level: number): Promise<Offer> {
    if (level === LEVEL.active) {
      const { isLast } = await this.#rank(FIRST_COUNT);
      const more: Offer['more'] = (all) => this.#rank(all || this.#count >= SECOND_COUNT ? Infinity : SECOND_COUNT);
      return { options: this.#active, more: isLast ? undefined : more };
    }
    if (this.#ranked.length === this.#count) await this.#rank(Infinity);
    return { options: this.#ranked.filter((option) => option.level === level) };
  }

  async #rank(count: number): Promise<{ options: Option[]; isLast: boolean }> {
    this.#ranked = await this.#pace(this.#ranking.best(count));
    this.#count = count;
    // By host, not by position: the ranking also reads the fleet's indexes, which may have moved on.
    const shown = new Set(this.#active.map(({ host }) => host));
    const options = this.#ranked.filter(({ host, level }) => level === LEVEL.active && !shown.has(host));
    for (const option of options) this.#active.push(option);
    return { options, isLast: this.#ranked[count - 1]?.level !== LEVEL.active };
  }
}
