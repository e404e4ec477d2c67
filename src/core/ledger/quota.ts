// A project's limits, and what counts towards them.
//
// A move counts once. A consumer and its migrations count as the larger of the two. Its hold counts only towards the limits
// of the host that it is on. An evacuation leaves the same share on two hosts, and one of them counts.
import type { Named } from '../../api/schemas.ts';
import { addTo, entryOf, groupBy, sortedBy, sumOf, unique } from '../../support/collections.ts';
import { excerpt } from '../../support/text.ts';
import type { Subject } from '../labels/selection.ts';
import { type Allocation, type Amounts, type Consumer, amountsOf } from './consumer.ts';
import { areAlike, type HostOf, isEvacuation, looksEvacuated, sharesByHost } from './evacuation.ts';
import { isHold } from './holds.ts';
import { Refusal } from './refusal.ts';
import { migrationOf, standsFor } from './stand-ins.ts';

export interface Limits {
  readonly limits: Amounts;
  readonly limits_per_host: Amounts;
}

/** As it is stored. */
export interface QuotaRow extends Limits {
  readonly project_id: string;
  /** The plain sum of its consumers' allocations, holds apart. */
  readonly held: Amounts;
  readonly evacuated: readonly string[];
}

export type Holder = Subject & Pick<Consumer, 'allocations'>;

export interface Excess {
  readonly project_id: string;
  readonly resource_class: string;
  readonly limit: number;
  readonly used: number;
  readonly requested: number;
  readonly host?: Named;
}

/** By the UUID of a host, or by TOTAL, and then by class. */
type Use = Map<string, Map<string, number>>;
const TOTAL = '';

export class Quota {
  readonly #row: QuotaRow;
  readonly #hostOf: HostOf;
  readonly #hosts = new Map<string, Named>();
  readonly #held: Map<string, number>;
  readonly #evacuated: Set<string>;
  /** Each consumer with its hold and its migrations. */
  readonly #families = new Map<string, readonly Holder[]>();
  readonly #use: Use;

  /** `known` has all that will change, all that are moving, and all on the hosts whose use is to be known. */
  constructor(row: QuotaRow, known: Iterable<Holder>, hostOf: HostOf) {
    this.#row = row;
    this.#hostOf = hostOf;
    this.#held = new Map(Object.entries(row.held));
    this.#evacuated = new Set(row.evacuated);
    this.#use = new Map([[TOTAL, new Map(this.#held)]]);
    for (const [uuid, family] of groupBy(known, (each) => standsFor(each).uuid)) {
      this.#families.set(uuid, family);
      for (const { resourceClass, amount } of family.flatMap(counted)) add(this.#use, TOTAL, resourceClass, -amount);
      this.#count(this.#use, family, this.#evacuated.has(uuid), 1);
    }
    for (const uuid of this.#evacuated) if (!this.#families.has(uuid)) this.#evacuated.delete(uuid);
  }

  get row(): QuotaRow {
    return { ...this.#row, held: withoutZeros(this.#held), evacuated: [...this.#evacuated] };
  }

  get used(): Amounts {
    return withoutZeros(this.#use.get(TOTAL)!);
  }

  /** The first limit that some changes would pass, by raising the use. */
  excessOf(changes: readonly Change[]): Excess | undefined {
    // What takes no more in all is let through, even if more of it counts afterwards.
    const heldBy = (holder: Holder | undefined, name: string): number =>
      holder?.projectId === this.#row.project_id ? (amountsOf(counted(holder))[name] ?? 0) : 0;
    const takesMore = ({ host, resource_class: name }: Excess): boolean =>
      host !== undefined || sumOf(changes.map(({ before, after }) => heldBy(after, name) - heldBy(before, name))) > 0;
    return this.#excesses(this.#outcomeOf(changes).rises, 1).find(takesMore);
  }

  /** The limits that are passed as things stand. */
  excesses(): Excess[] {
    return this.#excesses(
      new Map([...this.#use].map(([place, use]) => [place, new Map([...use.keys()].map((name) => [name, 0]))])),
      0,
    );
  }

  apply(changes: readonly Change[]): void {
    const { rises, families } = this.#outcomeOf(changes);
    for (const [place, amounts] of rises) for (const [name, amount] of amounts) add(this.#use, place, name, amount);
    for (const [uuid, { members, isEvacuated }] of families) {
      for (const { resourceClass, amount } of this.#families.get(uuid)?.flatMap(counted) ?? [])
        addTo(this.#held, resourceClass, -amount);
      for (const { resourceClass, amount } of members.flatMap(counted)) addTo(this.#held, resourceClass, amount);
      this.#families.set(uuid, members);
      if (isEvacuated) this.#evacuated.add(uuid);
      else this.#evacuated.delete(uuid);
    }
  }

  #outcomeOf(changes: readonly Change[]): {
    rises: Use;
    families: Map<string, { members: Holder[]; isEvacuated: boolean }>;
  } {
    const isOwn = (holder: Holder | undefined): holder is Holder => holder?.projectId === this.#row.project_id;
    const families = new Map<string, { members: Holder[]; isEvacuated: boolean }>();
    const familyOf = (holder: Holder): { members: Holder[]; isEvacuated: boolean } => {
      const { uuid } = standsFor(holder);
      return entryOf(families, uuid, () => ({
        members: [...(this.#families.get(uuid) ?? [])],
        isEvacuated: this.#evacuated.has(uuid),
      }));
    };
    for (const { before, after, isObserved } of changes) {
      if (isOwn(before)) familyOf(before).members = familyOf(before).members.filter(({ uuid }) => uuid !== before.uuid);
      if (isOwn(after)) familyOf(after).members.push(after);
      if (isOwn(after) && isEvacuation(isObserved ? after : before, after, this.#hostOf))
        familyOf(after).isEvacuated = true;
    }
    for (const family of families.values())
      family.isEvacuated &&= family.members.some((each) => looksEvacuated(each, this.#hostOf));
    const rises: Use = new Map();
    for (const [uuid, { members, isEvacuated }] of families) {
      this.#count(rises, this.#families.get(uuid) ?? [], this.#evacuated.has(uuid), -1);
      this.#count(rises, members, isEvacuated, 1);
    }
    return { rises, families };
  }

  #count(use: Use, family: readonly Holder[], isEvacuated: boolean, sign: 1 | -1): void {
    const parts: Record<'own' | 'migrations' | 'hold', Use> = {
      own: new Map(),
      migrations: new Map(),
      hold: new Map(),
    };
    const byHost = Object.keys(this.#row.limits_per_host).length > 0;
    for (const member of family) {
      const role = isHold(member) ? 'hold' : migrationOf(member) ? 'migrations' : 'own';
      const twins = isEvacuated ? twinsOf(member, this.#hostOf) : [];
      for (const { provider, resourceClass, amount } of member.allocations) {
        const host = byHost || twins.length > 0 ? this.#hostOf(provider) : undefined;
        if (role !== 'hold' && !(host && twins.includes(host.uuid))) add(parts[role], TOTAL, resourceClass, amount);
        if (!host || !byHost) continue;
        this.#hosts.set(host.uuid, { uuid: host.uuid, name: host.name });
        add(parts[role], host.uuid, resourceClass, amount);
      }
    }
    const most: Use = new Map();
    for (const [place, amounts] of Object.values(parts).flatMap((part) => [...part]))
      for (const [name, amount] of amounts)
        add(most, place, name, Math.max(0, amount - (most.get(place)?.get(name) ?? 0)));
    for (const [place, amounts] of most) for (const [name, amount] of amounts) add(use, place, name, sign * amount);
  }

  #excesses(rises: Use, leastRise: number): Excess[] {
    const { project_id, limits, limits_per_host: perHost } = this.#row;
    return sortedBy(rises, ([place]) => Number(place !== TOTAL)).flatMap(([place, amounts]) =>
      [...amounts].flatMap(([name, requested]) => {
        const [limit = Infinity, used = 0] = [
          (place === TOTAL ? limits : perHost)[name],
          this.#use.get(place)?.get(name),
        ];
        if (requested < leastRise || used + requested <= limit) return [];
        return { project_id, resource_class: name, limit, used, requested, host: this.#hosts.get(place) };
      }),
    );
  }
}

interface Change {
  readonly before: Holder | undefined;
  readonly after: Holder | undefined;
  /** It records what is so, and need not prove that it is an evacuation. */
  readonly isObserved?: boolean;
}

/** `advice` is a further sentence. */
export function overQuota(
  excess: Excess,
  advice?: string,
  more?: { fits_elsewhere?: boolean; fits_when_empty: boolean },
): Refusal {
  const { project_id: project, resource_class: name, limit, used, requested, host } = excess;
  const detail = `Project ${excerpt(project)} may hold ${name} ${limit}${host ? ` on one host. On ${host.name} it` : '. It'} uses ${used}, and asks for ${requested} more.`;
  return new Refusal(409, advice ? `${detail} ${advice}` : detail, 'berth.over_quota', { ...excess, ...more });
}

/** The hosts whose shares do not count: one, or as many as are down. */
function twinsOf(holder: Holder, hostOf: HostOf): string[] {
  const shares = sharesByHost(holder, hostOf);
  const down = unique(
    holder.allocations.flatMap(({ provider }) => (hostOf(provider)?.isDown ? hostOf(provider)!.uuid : [])),
  );
  return areAlike(shares) ? [...shares.keys()].slice(1, 1 + Math.max(1, down.length)) : [];
}

function counted(holder: Holder): readonly Allocation[] {
  return isHold(holder) ? [] : holder.allocations;
}

function add(use: Use, place: string, name: string, amount: number): void {
  addTo(
    entryOf(use, place, () => new Map()),
    name,
    amount,
  );
}

function withoutZeros(amounts: ReadonlyMap<string, number>): Amounts {
  return Object.fromEntries([...amounts].filter(([, amount]) => amount !== 0));
}
