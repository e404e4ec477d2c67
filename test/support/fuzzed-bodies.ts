// Ways to spoil a valid request body. Each is data, so that fast-check can shrink it and print it.
import * as fc from 'fast-check';
import { awkwardText } from './fuzzed-queries.ts';

const awkwardNumber = fc.constantFrom(0, -1, 0.5, 2, 2 ** 31 - 1, 2 ** 31, 2 ** 53, 2 ** 63, 3.4e38, 1e308, 5e-324);

/** `uuids` name things that exist, which a random UUID never does. */
export function anyDamage(uuids) {
  const uuid = fc.constantFrom(...uuids.flatMap((each) => [each, each.toUpperCase(), each.replaceAll('-', '')]));
  const text = fc.oneof(awkwardText, uuid, fc.constantFrom('VCPU', 'DISK_GB', 'CUSTOM_FAST', 'CUSTOM_UNKNOWN'));
  const edit = fc.record({
    action: fc.constantFrom('vary', 'vary', 'vary', 'replace', 'remove', 'rename', 'copy'),
    place: fc.noBias(fc.nat(999)),
    text,
    number: awkwardNumber,
    value: fc.oneof(fc.constantFrom(null, true, [], {}, [[]]), fc.jsonValue({ maxDepth: 2 })),
  });
  return fc.oneof(
    { weight: 12, arbitrary: fc.record({ edits: fc.array(edit, { minLength: 1, maxLength: 2 }) }) },
    { weight: 1, arbitrary: fc.record({ json: fc.json({ stringUnit: 'binary' }) }) },
    { weight: 1, arbitrary: fc.record({ bytes: fc.uint8Array(), keptBytes: fc.nat(40) }) },
  );
}

const placesIn = (holder) =>
  typeof holder === 'object' && holder !== null
    ? Object.keys(holder).flatMap((key) => [{ holder, key }, ...placesIn(holder[key])])
    : [];

function applyEdit(body, { action, place, text, number, value }) {
  const places = placesIn(body);
  if (places.length === 0) return;
  const { holder, key } = places[place % places.length];
  const old = holder[key];
  // Plain assignment would not make a field called __proto__.
  const set = (name, content) =>
    Object.defineProperty(holder, name, { value: content, enumerable: true, writable: true, configurable: true });
  // Keeping the type gets a value past the schema.
  if (action === 'vary') set(key, typeof old === 'number' ? number : text);
  if (action === 'replace') set(key, JSON.parse(JSON.stringify(value)));
  if (action === 'remove' || action === 'rename') delete holder[key];
  if (action === 'rename' || action === 'copy') set(Array.isArray(holder) ? holder.length : text, old);
}

export function damaged(validBody, { edits, json, bytes, keptBytes }) {
  const valid = JSON.stringify(validBody);
  if (bytes) return Buffer.concat([Buffer.from(valid).subarray(0, keptBytes), bytes]);
  if (!edits) return json;
  const body = JSON.parse(valid);
  for (const edit of edits) applyEdit(body, edit);
  return JSON.stringify(body);
}
