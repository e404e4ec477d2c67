// Turns YAML nodes into the JSON that a schema asks for, and remembers where each part stood.
import { isAlias, isMap, isScalar, isSeq, type Node, type Pair, type YAMLMap } from 'yaml';
import { entryOf } from '../../support/collections.ts';
import type { FieldPath } from '../../support/field-path.ts';
import { isStorable } from '../../support/text.ts';
import { FieldFault } from './field-fault.ts';
import { allows, memberOf, scalarValue, textFor, type Member, type Shape } from './schema-matching.ts';
import { Fault, isBlank, NO_BREAK_SPACE, offsetOf, type Syntax } from './syntax.ts';

/** Aliases let a short file stand for a huge one. */
const MAX_NODES = 5_000_000;
const MAX_DEPTH = 100;

interface Item extends Member {
  readonly offset: number;
  readonly node: Node | null;
}

export class Values {
  readonly document: object;
  readonly #syntax: Syntax;
  readonly #offsets = new Map<unknown, Map<string | number, number>>();
  readonly #anchoredShapes = new Map<string, Shape>();
  readonly #mergedItems = new Map<YAMLMap, Map<Shape, Item[]>>();
  #nodes = 0;

  constructor(syntax: Syntax, shape: Shape) {
    this.#syntax = syntax;
    if (!isMap(syntax.top)) {
      const fields = Object.keys(shape.properties ?? {}).join(', ');
      throw new Fault(offsetOf(syntax.top), `the file must be a map of keys to values. Its keys can be ${fields}.`);
    }
    this.document = this.#map(syntax.top, shape, []);
  }

  /** Of the field, or of the nearest part around it that the file has. */
  offsetOf(field: FieldPath): number {
    let offset = offsetOf(this.#syntax.top);
    let value: unknown = this.document;
    for (const step of field) {
      offset = this.#offsets.get(value)?.get(step) ?? offset;
      value = (value as Record<string, unknown> | undefined)?.[step];
    }
    return offset;
  }

  #value(given: Node, place: Shape, field: FieldPath): unknown {
    const node = this.#follow(given, field);
    const shape = this.#anchoredShapes.get(place.$dynamicRef ?? '') ?? place;
    if (shape.$dynamicAnchor) this.#anchoredShapes.set(`#${shape.$dynamicAnchor}`, shape);
    if (isScalar(node) && shape.type === 'array') return this.#list([node], shape, field);
    // YAML reads an unquoted !name as a tag on an empty value.
    if (node.tag?.startsWith('!')) {
      if (isScalar(node) && node.source === '') return textFor(shape, node.tag);
      throw fault(offsetOf(node), field, 'put a value that starts with ! in quotes.');
    }
    if (isScalar(node) && !isStorable(node.source ?? '')) {
      throw fault(offsetOf(node), field, 'text cannot hold a NUL, or half of a surrogate pair.');
    }
    if (isScalar(node)) return scalarValue(node, shape);
    if (shape.type === 'string' && (node as YAMLMap).flow) {
      throw fault(offsetOf(node), field, 'it must be text. Put a value that starts with [ or { in quotes.');
    }
    return isSeq(node) ? this.#list(node.items as Node[], shape, field) : this.#map(node as YAMLMap, shape, field);
  }

  #list(nodes: readonly Node[], { items = {} }: Shape, field: FieldPath): unknown[] {
    const list = nodes.map((node, index) => {
      if (isBlank(node)) throw fault(offsetOf(node), [...field, index], 'the item is empty.');
      return this.#value(node, items, [...field, index]);
    });
    this.#offsets.set(list, new Map(nodes.map((node, index) => [index, offsetOf(node)])));
    return list;
  }

  #map(node: YAMLMap, shape: Shape, field: FieldPath): object {
    const items = [...this.#items(node, shape, field).values()].filter((item) => !isLeftOut(item, field));
    const map = Object.fromEntries(
      items.map((item) => [item.key, this.#value(item.node!, item.shape, [...field, item.key])]),
    );
    this.#offsets.set(map, new Map(items.map(({ key, offset }) => [key, offset])));
    return map;
  }

  /** A map's own keys, and then those that `<<` merges in. */
  #items(map: YAMLMap, shape: Shape, field: FieldPath, merges: number = 0): Map<string, Item> {
    const items = new Map<string, Item>();
    const merged: Item[][] = [];
    for (const pair of map.items as Pair<Node, Node | null>[]) {
      const key = this.#follow(pair.key, field);
      const offset = offsetOf(pair.key);
      if (!isScalar(key) || key.tag) throw fault(offset, field, 'a key must be plain text. Is a quote missing?');
      if (key.source?.includes('\u00a0')) throw fault(offset, field, NO_BREAK_SPACE);
      if (key.source === '<<' && pair.value) merged.push(this.#merged(pair.value, shape, field, merges + 1));
      else {
        const member = memberOf(shape, key.source ?? '');
        if (items.has(member.key)) throw fault(offset, [...field, member.key], 'the key is given twice.');
        items.set(member.key, { ...member, offset, node: pair.value });
      }
    }
    for (const item of merged.flat()) if (!items.has(item.key)) items.set(item.key, item);
    return items;
  }

  #merged(given: Node, shape: Shape, field: FieldPath, merges: number): Item[] {
    if (merges > MAX_DEPTH) throw new Fault(offsetOf(given), `<< is nested more than ${MAX_DEPTH} levels deep.`);
    const node = this.#follow(given, field);
    if (isSeq(node)) return (node.items as Node[]).flatMap((each) => this.#merged(each, shape, field, merges + 1));
    if (!isMap(node)) throw fault(offsetOf(given), field, '<< takes a map, such as *common.');
    // A map that is merged in many places is read once, so merges of merges cannot multiply.
    const byShape = entryOf(this.#mergedItems, node, () => new Map());
    const items = entryOf(byShape, shape, () => [...this.#items(node, shape, field, merges).values()]);
    this.#nodes += items.length;
    return items;
  }

  #follow(node: Node, field: FieldPath): Node {
    if (++this.#nodes > MAX_NODES || field.length > MAX_DEPTH) {
      throw new Fault(offsetOf(node), `the file stands for more than ${MAX_NODES} values, or ${MAX_DEPTH} levels.`);
    }
    return isAlias(node) ? this.#syntax.targets.get(node)! : node;
  }
}

/** A forgotten value must not pass for null, which removes things. An empty section is merely absent. */
function isLeftOut({ key, shape, isField, offset, node }: Item, field: FieldPath): boolean {
  // As in Compose files, these only hold anchors.
  if (field.length === 0 && key.startsWith('x-')) return true;
  const isSection = isField && (allows(shape, 'object') || allows(shape, 'array') || allows(shape, 'null'));
  if (!isBlank(node)) return isSection && isScalar(node) && node.value === null;
  if (isSection) return true;
  const advice =
    node === null ? ' Inside { }, put a value that holds a comma in quotes, and a space after each colon.' : '';
  throw fault(
    offset,
    [...field, key],
    `it has no value.${allows(shape, 'null') && node ? ' To remove it, write null.' : advice}`,
  );
}

function fault(offset: number, field: FieldPath, problem: string): Fault {
  return new Fault(offset, field.length > 0 ? new FieldFault(field, problem).message : problem);
}
