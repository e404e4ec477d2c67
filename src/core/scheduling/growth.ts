// The hosts that templates could add.
import { addTo, entryOf } from '../../support/collections.ts';
import { compareText } from '../../support/text.ts';
import { Fleet } from '../fleet/fleet.ts';
import { hostFrom, passedOverAt, type Template } from '../fleet/host-spec.ts';
import { buildTrees, type Tree } from '../fleet/tree.ts';
import type { FleetDraft } from './fleet-draft.ts';
import { HostTable } from './host-table.ts';

export interface Offer {
  readonly template: Template;
  readonly host: Tree;
  /** Why it cannot be started, whatever the request. */
  readonly fault: string | undefined;
}

export class Growth {
  readonly #newUuid: (() => string) | undefined;
  readonly #nowMs: number;
  /** A template's next host stays the same host, however often a search considers it. */
  readonly #hosts = new Map<string, Tree[]>();

  constructor(newUuid: (() => string) | undefined, nowMs = 0) {
    this.#newUuid = newUuid;
    this.#nowMs = nowMs;
  }

  /** It fills the hosts that are starting, and offers no more. */
  exhausted(): Growth {
    return new Growth(undefined);
  }

  /** Once no template is passed over any more. */
  later(): Growth {
    return new Growth(this.#newUuid, Infinity);
  }

  /** The cheapest first. */
  offers({ fleet, table }: FleetDraft): Offer[] {
    const newUuid = this.#newUuid;
    if (!newUuid) return [];
    const counts = new Map<string | null, number>();
    for (const { root } of table.hosts) addTo(counts, root.template, 1);
    return fleet.templates
      .toSorted((a, b) => a.cost - b.cost || compareText(a.name, b.name))
      .map((template) => {
        const count = counts.get(template.name) ?? 0;
        const host = this.#nextHost(template, table, newUuid);
        const deleted = host.providers.flatMap(({ inventories, traits }) => [
          ...[...inventories.keys()].filter((name) => !fleet.vocabulary.resource_class.has(name)),
          ...[...traits].filter((name) => !fleet.vocabulary.trait.has(name)),
        ]);
        const passed = passedOverAt(this.#nowMs, template);
        const fault = [
          count >= template.max_hosts && `has reached its max_hosts of ${template.max_hosts}`,
          passed && `is passed over until ${passed.until}. ${passed.reason.replace(/\.$/, '')}`,
          deleted[0] && `names ${deleted[0]}, which has been deleted`,
        ].find((each) => typeof each === 'string');
        return { template, host, fault };
      });
  }

  #nextHost(template: Template, table: HostTable, newUuid: () => string): Tree {
    const offered = entryOf(this.#hosts, template.name, () => []);
    const taken = new Set(table.uuids.slice(table.fleetSize));
    let host = offered.find(({ root }) => !taken.has(root.uuid));
    if (!host) offered.push((host = buildTrees(hostFrom(template, newUuid))[0]!));
    return host;
  }
}

/** Zero for one that is from no template. */
export function costOf({ templates }: Fleet, { root }: Tree): number {
  return templates.find(({ name }) => name === root.template)?.cost ?? 0;
}

/** Whether a host is on its way from a template, rather than marked as provisioning by hand. */
export function isStarting({ root }: Tree): boolean {
  return root.state === 'provisioning' && root.template !== null;
}
