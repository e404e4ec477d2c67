// An answer with long lists, such as a plan's steps or an audit's findings, is serialised a slice at a time.
import { chunksOf } from '../../support/collections.ts';
import { paced } from '../../support/pacing.ts';
import type { Reply } from './route.ts';

const SLICE_ITEMS = 200;
const LONG_LIST_ITEMS = 1000;

const isLong = (value: unknown): value is unknown[] => Array.isArray(value) && value.length > LONG_LIST_ITEMS;

export async function serialisedIfLarge(reply: Reply): Promise<Reply> {
  const { body } = reply;
  return body && Object.values(body).some(isLong)
    ? { ...reply, body: undefined, chunks: await paced(chunksFor(body)) }
    : reply;
}

function* chunksFor(body: object): Generator<void, Buffer[]> {
  const chunks: Buffer[] = [];
  const write = (text: string): void => void chunks.push(Buffer.from(text));
  for (const [key, value] of Object.entries(body)) {
    if (value === undefined) continue;
    write(`${chunks.length === 0 ? '{' : ','}${JSON.stringify(key)}:${isLong(value) ? '' : JSON.stringify(value)}`);
    if (!isLong(value)) continue;
    let separator = '[';
    for (const slice of chunksOf(value, SLICE_ITEMS)) {
      write(separator + JSON.stringify(slice).slice(1, -1));
      separator = ',';
      yield;
    }
    write(']');
  }
  write('}');
  return chunks;
}
