// Writing the answer costs more than finding it, so this fills templates and reuses serialised summaries.
import type { SearchResult } from '../../../core/candidates/search.ts';
import type { Slot } from '../../../core/candidates/slots.ts';
import type { Candidate } from '../../../core/candidates/tree-search.ts';
import type { Tree, TreeProvider } from '../../../core/fleet/tree.ts';
import { holdingsOf } from '../../../core/ledger/consumer.ts';
import { capacityOf } from '../../../core/ledger/inventory.ts';
import { standardFirst } from '../../../core/ledger/vocabulary.ts';
import { entryOf, groupBy, unique } from '../../../support/collections.ts';
import { SINCE } from './microversions.ts';

/** Small enough to be allocated from memory that the process already has. */
const CHUNK_CHARACTERS = 64 * 1024;

/** A tree is replaced whenever one of its providers changes, which drops its entry. */
const treeSummaries = new WeakMap<Tree, string>();

/** Yields after each chunk. */
export function* candidatesJson(result: SearchResult, version: number): Generator<void, Buffer[]> {
  const chunks: Buffer[] = [];
  let text = '';
  function* list(opening: string, items: Iterable<string>): Generator<void> {
    text += opening;
    let separator = '';
    for (const item of items) {
      text += separator + item;
      separator = ',';
      if (text.length < CHUNK_CHARACTERS) continue;
      // UUIDs, classes, traits and suffixes are all ASCII.
      chunks.push(Buffer.from(text, 'latin1'));
      text = '';
      yield;
    }
  }
  yield* list('{"allocation_requests":[', allocationRequests(result, version));
  yield* list('],"provider_summaries":{', summaries(result, version));
  return [...chunks, Buffer.from(`${text}}}`, 'latin1')];
}

/** Candidates whose slots share providers in the same way differ only in their UUIDs. */
function* allocationRequests({ slots, candidates }: SearchResult, version: number): Generator<string> {
  const templates = new Map<string, (string | number)[]>();
  for (const candidate of candidates) {
    const firstSlots = candidate.map((provider) => candidate.indexOf(provider));
    const template = entryOf(templates, String.fromCharCode(...firstSlots), () =>
      templateFor(slots, firstSlots, version),
    );
    yield fill(template, candidate);
  }
}

/** Pieces of JSON, and between them the slots whose provider's UUID goes there. */
function templateFor(slots: readonly Slot[], firstSlots: readonly number[], version: number): (string | number)[] {
  const mark = ({ index }: Slot): string => `<${firstSlots[index]}>`;
  const allocations = slots.flatMap((slot) => slot.demands.map((demand) => ({ provider: mark(slot), ...demand })));
  const holdings = Object.entries(holdingsOf(allocations));
  const mappings = [...groupBy(slots, ({ group }) => group.suffix)].map(([suffix, own]) => [
    suffix,
    unique(own.map(mark)),
  ]);
  const shape = {
    allocations:
      version >= SINCE.allocationsByProvider
        ? Object.fromEntries(holdings.map(([uuid, resources]) => [uuid, { resources }]))
        : holdings.map(([uuid, resources]) => ({ resource_provider: { uuid }, resources })),
    mappings: version >= SINCE.mappings ? (Object.fromEntries(mappings) as object) : undefined,
  };
  return JSON.stringify(shape)
    .split(/<(\d+)>/)
    .map((piece, position) => (position % 2 === 1 ? Number(piece) : piece));
}

function fill(template: readonly (string | number)[], candidate: Candidate): string {
  let text = '';
  for (const piece of template) text += typeof piece === 'string' ? piece : candidate[piece]!.uuid;
  return text;
}

function* summaries({ slots, candidates }: SearchResult, version: number): Generator<string> {
  const drawing = slots.filter(({ demands }) => demands.length > 0);
  const asked = new Set(drawing.flatMap(({ demands }) => demands.map(({ resourceClass }) => resourceClass)));
  const wholeTrees = version >= SINCE.nestedCandidates;
  const seen = new Set<string>();
  for (const candidate of candidates) {
    for (const { index } of drawing) {
      const provider = candidate[index]!;
      const { uuid } = wholeTrees ? provider.tree.root : provider;
      if (seen.has(uuid)) continue;
      seen.add(uuid);
      if (wholeTrees) yield treeSummary(provider.tree);
      else yield summary(provider, version, version >= SINCE.summaryAllClasses ? undefined : asked);
    }
  }
}

function treeSummary(tree: Tree): string {
  return entryOf(treeSummaries, tree, () =>
    tree.providers.map((provider) => summary(provider, SINCE.nestedCandidates, undefined)).join(),
  );
}

function summary(provider: TreeProvider, version: number, onlyClasses: ReadonlySet<string> | undefined): string {
  const resources: Record<string, object> = {};
  for (const [name, inventory] of provider.inventories) {
    if (onlyClasses?.has(name) ?? true) resources[name] = { capacity: capacityOf(inventory), used: inventory.used };
  }
  const nested = version >= SINCE.nestedCandidates;
  const fields = {
    resources,
    traits: version >= SINCE.summaryTraits ? standardFirst(provider.traits) : undefined,
    parent_provider_uuid: nested ? provider.parentUuid : undefined,
    root_provider_uuid: nested ? provider.tree.root.uuid : undefined,
  };
  return `"${provider.uuid}":${JSON.stringify(fields)}`;
}
