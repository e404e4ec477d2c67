import type { CandidatePage, ScriptHost } from '../../core/scheduling/script-contract.ts';
import { binaryJson } from './binary-json.ts';
import type { PackedPage } from './stock.ts';

/** Up to this many labels cost less to hand over than the means to fetch them later. */
const FEW_LABELS = 4;

/** Null for labels that enter QuickJS only if the script reads them. */
type HandedHost = Omit<ScriptHost, 'labels'> & { readonly labels: ScriptHost['labels'] | null };

/** Asks the main thread. */
type Fetch = (all: boolean) => PackedPage;

/** This worker's stock (stock.ts). It outlives a run, and no script can reach it. */
let stock: { readonly hosts: readonly ScriptHost[]; bytes?: ArrayBuffer } = { hosts: [] };

export function stockBytes(): ArrayBuffer {
  return (stock.bytes ??= binaryJson(stock.hosts.map(handed)));
}

/** A worker's own copy of one run's candidates, as far as they have been needed. */
export class Candidates {
  readonly #fetch: Fetch;
  #hosts: PackedPage['hosts'];
  #isComplete: boolean;

  constructor(first: CandidatePage, fetch: Fetch) {
    this.#hosts = first.hosts;
    this.#isComplete = first.isLast;
    this.#fetch = fetch;
  }

  /** Some more from a position on, or all. */
  from(position: number, all: boolean): { hosts: (HandedHost | number)[]; isLast: boolean } {
    if (all || position >= this.#hosts.length) this.#extend(all);
    const hosts = this.#hosts.slice(position).map((host) => (typeof host === 'number' ? host : handed(host)));
    return { hosts, isLast: this.#isComplete };
  }

  labelsFrom(position: number, count: number): ScriptHost['labels'][] {
    return this.#hosts.slice(position, position + count).map((host) => unpacked(host).labels);
  }

  /** A script may name a candidate that it has not read. */
  includes(name: unknown): name is string {
    const isKnown = (): boolean => this.#hosts.some((host) => unpacked(host).server_name === name);
    if (isKnown()) return true;
    this.#extend(true);
    return isKnown();
  }

  /** Only the request for all uses the stock, so a run replaces it or refers to it, and never both. */
  #extend(all: boolean): void {
    if (this.#isComplete) return;
    const { hosts, isLast, isNewStock } = this.#fetch(all);
    if (isNewStock) stock = { hosts: hosts.map(unpacked) };
    this.#hosts = this.#hosts.concat(hosts);
    this.#isComplete = isLast;
  }
}

function unpacked(host: ScriptHost | number): ScriptHost {
  return typeof host === 'number' ? stock.hosts[host]! : host;
}

function handed(host: ScriptHost): HandedHost {
  return Object.keys(host.labels).length <= FEW_LABELS ? host : { ...host, labels: null };
}
