// The hosts that templates could add.
import { addTo, entryOf } from '../../support/collections.ts';
import { compareText } from '../../support/text.ts';
import { hostFrom, type Template } from '../fleet/host-spec.ts';
import { buildTrees, type Tree } from '../fleet/tree.ts';
import type { FleetDraft } from './fleet-draft.ts';

export interface Offer {
  readonly template: Template;
  readonly host: Tree;
  /** Why it cannot be started, whatever the request. */
  readonly fault: string | undefined;
}

export class Growth {
  readonly #newUuid: () => string;
  /** A template's next host stays the same host, however often a search considers it. */
  readonly #hosts = new Map<string, Tree>();

  constructor(newUuid: () => string) {
    this.#newUuid = newUuid;
  }

  /** The cheapest first. */
  offers({ fleet, table }: FleetDraft): Offer[] {
    const counts = new Map<string | null, number>();
    for (const { root } of table.hosts) addTo(counts, root.template, 1);
    return fleet.templates
      .toSorted((a, b) => a.cost - b.cost || compareText(a.name, b.name))
      .map((template) => {
        const count = counts.get(template.name) ?? 0;
        const make = (): Tree => buildTrees(hostFrom(template, this.#newUuid))[0]!;
        const host = entryOf(this.#hosts, `${count} ${template.name}`, make);
        const deleted = host.providers.flatMap(({ inventories, traits }) => [
          ...[...inventories.keys()].filter((name) => !fleet.vocabulary.resource_class.has(name)),
          ...[...traits].filter((name) => !fleet.vocabulary.trait.has(name)),
        ]);
        const fault =
          count >= template.max_hosts
            ? `has reached its max_hosts of ${template.max_hosts}`
            : deleted[0] && `names ${deleted[0]}, which has been deleted`;
        return { template, host, fault };
      });
  }
}

/** Whether a host is on its way from a template, rather than marked as provisioning by hand. */
export function isStarting({ root }: Tree): boolean {
  return root.state === 'provisioning' && root.template !== null;
}
