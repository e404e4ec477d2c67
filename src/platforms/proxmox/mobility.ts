// What Proxmox says stands in the way of each guest's migration.
import pLimit from 'p-limit';
import type { Progress } from '../../support/progress.ts';
import { firstFew } from '../../support/text.ts';
import { oneLine, pathOf, Refused, type Flag, type Guest, type Proxmox } from './proxmox.ts';

/** Each question takes one of the three workers of a node's pvedaemon. */
const QUESTIONS_AT_ONCE = 4;
/** Devices and disks seldom change, so `--watch` need not ask about every machine in every sync. */
const REMEMBER_MS = 300_000;
/** From here on, a status says that the node which was asked could not reach the guest's. */
const NODE_UNREACHABLE = 595;

interface Preconditions {
  readonly running: Flag;
  /** It has the mapped ones too. */
  readonly local_resources: readonly string[];
  readonly 'mapped-resource-info'?: Readonly<Record<string, { readonly 'live-migration'?: Flag }>>;
  readonly local_disks: readonly { readonly volid: string; readonly cdrom?: Flag }[];
  readonly not_allowed_nodes?: Readonly<
    Record<string, { readonly unavailable_storages?: string[]; readonly 'unavailable-resources'?: string[] }>
  >;
}

export interface Mobility {
  /** Why it cannot move at all. */
  readonly obstacle?: string | undefined;
  /** What it needs and some node lacks, such as `storage/ceph`. */
  readonly lacks: readonly { readonly need: string; readonly node: string }[];
}

export interface Mobilities {
  /** It lacks the guests that could not be reached. */
  readonly mobilities: ReadonlyMap<Guest, Mobility>;
  /** The machines that the token may not ask about. They count as free to move. */
  readonly forbidden: readonly Guest[];
}

type Answers = Map<string, { readonly mobility: Mobility; readonly atMs: number }>;

const FREE: Mobility = { lacks: [] };
const keyOf = ({ node, vmid, name, status }: Guest): string => `${node} ${vmid} ${name} ${status}`;

export class MobilityReader {
  readonly #proxmox: Proxmox;
  readonly #answers: Answers = new Map();

  constructor(proxmox: Proxmox) {
    this.#proxmox = proxmox;
  }

  async read(guests: readonly Guest[], progress: Progress): Promise<Mobilities> {
    for (const [key, { atMs }] of this.#answers) if (performance.now() - atMs > REMEMBER_MS) this.#answers.delete(key);
    const mobilities = new Map<Guest, Mobility>();
    const forbidden: Guest[] = [];
    const unreachable = new Set<string>();
    const look = async (guest: Guest): Promise<void> => {
      if (unreachable.has(guest.node)) return;
      progress(`Asking Proxmox which guests can move: ${mobilities.size} of ${guests.length}`);
      try {
        mobilities.set(guest, await this.#mobilityOf(guest));
      } catch (error) {
        if (!(error instanceof Refused)) throw error;
        if (error.status >= NODE_UNREACHABLE) unreachable.add(guest.node);
        // It has begun to move, or has left, since it was listed.
        else if (/\(migrate\)|\.conf' does not exist/.test(error.reason)) return;
        else if (error.status === 500) mobilities.set(guest, { ...FREE, obstacle: `Proxmox says: ${error.reason}.` });
        else if (error.status === 403) {
          forbidden.push(guest);
          mobilities.set(guest, FREE);
        } else throw error;
      }
    };
    const inTurn = pLimit(QUESTIONS_AT_ONCE);
    await Promise.all(guests.map((guest) => inTurn(look, guest))).finally(() => inTurn.clearQueue());
    return { mobilities, forbidden };
  }

  async #mobilityOf(guest: Guest): Promise<Mobility> {
    if (guest.lock) return { ...FREE, obstacle: `It is locked in Proxmox (${oneLine(guest.lock)}).` };
    // Of a container Proxmox tells only what follows from HA's rules.
    if (guest.type === 'lxc') return FREE;
    const known = this.#answers.get(keyOf(guest));
    if (known) return known.mobility;
    const mobility = mobilityFrom(await this.#proxmox.get<Preconditions>(pathOf(guest, 'migrate')));
    this.#answers.set(keyOf(guest), { mobility, atMs: performance.now() });
    return mobility;
  }
}

function mobilityFrom(answer: Preconditions): Mobility {
  const lacks = Object.entries(answer.not_allowed_nodes ?? {}).flatMap(([node, why]) => [
    ...(why.unavailable_storages ?? []).map((name) => ({ need: `storage/${name}`, node })),
    ...(why['unavailable-resources'] ?? []).map((name) => ({ need: `mapping/${name}`, node })),
  ]);
  return { obstacle: obstacleIn(answer), lacks };
}

function obstacleIn(answer: Preconditions): string | undefined {
  const { running, local_resources: devices, local_disks: disks, 'mapped-resource-info': mapped = {} } = answer;
  const fixed = devices.filter((key) => !mapped[key] || (running && !mapped[key]['live-migration']));
  if (fixed.length > 0) return `Proxmox cannot migrate it with its local devices: ${oneLine(firstFew(fixed))}.`;
  // A cloud-init drive is a CD-ROM too, but is made anew on the other side.
  const image = disks.find(({ cdrom, volid }) => cdrom && !/vm-\d+-cloudinit/.test(volid));
  return image && `Proxmox cannot migrate it with a local CD/DVD: ${oneLine(image.volid)}.`;
}
