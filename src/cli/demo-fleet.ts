// A small cloud, and the faults planted in it. It is the same every time.
import type { Holdings, Inventory, Rule, WantedConsumer } from '../api/schemas.ts';

type Inventories = Record<string, Exclude<Inventory, number>>;

export interface DemoProvider {
  readonly uuid: string;
  readonly name: string;
  readonly parent?: string;
  readonly inventories: Inventories;
  readonly traits: readonly string[];
  readonly aggregates: readonly string[];
  readonly room?: string;
  /** Set after the claims, which it then no longer suits. */
  readonly laterInventories?: Inventories;
}

export interface DemoServer {
  readonly uuid: string;
  readonly project: string;
  readonly flavor: Readonly<Record<string, number>>;
  /** What the ledger says. */
  readonly holdings: Holdings;
  /** What the owners file says; null if it is not listed. */
  readonly host: string | null;
}

const uuidOf = (kind: string, number: number): string =>
  `${kind.repeat(8)}-0000-4000-8000-${String(number).padStart(12, '0')}`;
const [RACK_A, RACK_B] = [uuidOf('a', 1), uuidOf('a', 2)];
const PROJECTS = ['web', 'analytics', 'ci'];
const FLAVORS = [
  { VCPU: 2, MEMORY_MB: 4096, DISK_GB: 40 },
  { VCPU: 4, MEMORY_MB: 16_384, DISK_GB: 80 },
  { VCPU: 8, MEMORY_MB: 32_768, DISK_GB: 160 },
] as const;
const NODE: Inventories = {
  VCPU: { total: 16, allocation_ratio: 2 },
  MEMORY_MB: { total: 131_072, reserved: 4096 },
  DISK_GB: { total: 2000 },
};
const LATER_CHANGES: Record<number, Inventories> = {
  3: { ...NODE, VCPU: { total: 16, allocation_ratio: 1 } },
  6: { ...NODE, DISK_GB: { total: 2000, max_unit: 100 } },
};

const nodes = Array.from({ length: 8 }, (_, index): DemoProvider => ({
  uuid: uuidOf('b', index + 1),
  name: `node-0${index + 1}`,
  inventories: NODE,
  traits: index < 4 ? ['HW_CPU_X86_AVX2'] : ['HW_CPU_X86_AVX2', 'HW_CPU_X86_AVX512F'],
  aggregates: [index < 4 ? RACK_A : RACK_B],
  room: 'abc'[Math.floor(index / 3)],
  laterInventories: LATER_CHANGES[index + 1],
}));

const gpuTrees = [1, 2].map((number): DemoProvider[] => {
  const root = {
    uuid: uuidOf('b', 10 * number),
    name: `gpu-0${number}`,
    inventories: NODE,
    traits: ['HW_CPU_X86_AVX2'],
    aggregates: [RACK_B],
    room: 'c',
  };
  const cards = [1, 2].map((card) => ({
    uuid: uuidOf('b', 10 * number + card),
    name: `${root.name}-card${card}`,
    parent: root.uuid,
  }));
  return [root, ...cards.map((card) => ({ ...card, inventories: { PGPU: { total: 1 } }, traits: [], aggregates: [] }))];
});

const addresses: DemoProvider = {
  uuid: uuidOf('b', 99),
  name: 'public-addresses',
  inventories: { IPV4_ADDRESS: { total: 256, reserved: 6 } },
  traits: ['MISC_SHARES_VIA_AGGREGATE'],
  aggregates: [RACK_A, RACK_B],
};

export const DEMO_PROVIDERS: readonly DemoProvider[] = [...nodes, ...gpuTrees.flat(), addresses];

function server(number: number, { uuid, name }: DemoProvider, extra: Holdings = {}): DemoServer {
  const [flavor, project] = [FLAVORS[number % 3]!, PROJECTS[(number >> 1) % 3]!];
  const address = project === 'web' && { [addresses.uuid]: { IPV4_ADDRESS: 1 } };
  return { uuid: uuidOf('c', number), project, flavor, host: name, holdings: { [uuid]: flavor, ...address, ...extra } };
}

export const DEMO_SERVERS: readonly DemoServer[] = [
  ...Array.from({ length: 36 }, (_, index) => server(index + 1, nodes[index % nodes.length]!)),
  ...gpuTrees.map(([root, card], index) => server(41 + index, root!, { [card!.uuid]: { PGPU: 1 } })),
  // Two orphans, one of which holds a GPU.
  { ...server(92, nodes[4]!), host: null },
  { ...server(93, gpuTrees[0]![0]!, { [gpuTrees[0]![2]!.uuid]: { PGPU: 1 } }), host: null },
  // Evacuated from node-08, whose share was never released.
  server(94, nodes[1]!, { [nodes[7]!.uuid]: FLAVORS[1] }),
  // Running without an allocation, and running elsewhere than the ledger says.
  { ...server(96, nodes[0]!), holdings: {} },
  { ...server(97, nodes[6]!), host: nodes[3]!.name },
];

export const DEMO_RULES: readonly Rule[] = [
  { name: 'db-home', kind: 'locate', select: 'app=db', tiers: ['room=a', 'room=b'] },
  { name: 'db-apart', kind: 'apart', select: 'app=db' },
  { name: 'web-rooms', kind: 'apart', select: 'app=web', across: 'room', strict: false },
];

/** Those that Berth places itself, so that plans know what they need. */
export const DEMO_PLACEMENTS: readonly WantedConsumer[] = ['db', 'db', 'web', 'web', 'web'].map((app, index) => ({
  uuid: uuidOf('d', index + 1),
  project_id: 'shop',
  user_id: 'demo',
  labels: { app },
  request: { resources: FLAVORS[0] },
}));
