// Few hosts change from one run to the next. So a worker keeps the last long list that it was sent, as its stock, and
// the next list names those hosts by position. The stock is part of the memory that each run starts from (realm.ts).
import type { CandidatePage, ScriptHost } from '../../core/scheduling/script-contract.ts';

/** A list with more than this share of hosts that are not in stock becomes the new stock. */
const MAX_MISSING_SHARE = 1 / 16;

export interface PackedPage {
  /** A number is a position in the stock. */
  readonly hosts: readonly (ScriptHost | number)[];
  readonly isLast: boolean;
  readonly isNewStock?: boolean;
}

/** The main thread's record of one worker's stock. A host that changes is another object. */
export class StockIndex {
  #positions = new Map<ScriptHost, number>();

  pack(page: CandidatePage): PackedPage {
    const hosts = page.hosts.map((host) => this.#positions.get(host) ?? host);
    const missing = hosts.filter((host) => typeof host !== 'number');
    if (missing.length <= MAX_MISSING_SHARE * hosts.length) return { ...page, hosts };
    this.#positions = new Map(page.hosts.map((host, position) => [host, position]));
    return { ...page, isNewStock: true };
  }
}
