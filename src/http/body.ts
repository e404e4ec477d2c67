import express, { type Request, type RequestHandler, type Response } from 'express';
import { entryOf } from '../model/collections.ts';
import { Refusal } from '../model/refusal.ts';
import { excerpt } from '../model/text.ts';
import { isStorable, unstorable } from './input-text.ts';

const DEFAULT_MAX_BYTES = 8 * 1024 * 1024;
const MAX_BODY_DEPTH = 32;

const readers = new Map<number, RequestHandler>();
const utf8 = new TextDecoder('utf-8', { fatal: true });
// Python writes these, and the parser's own message would not say where.
const NOT_A_NUMBER = /"(\w{1,64})"\s{0,8}:\s{0,8}(NaN|-?Infinity)/;

export function carriesBody({ headers }: Request): boolean {
  return Number(headers['content-length']) > 0 || headers['transfer-encoding'] !== undefined;
}

export function checkMediaType({ headers }: Request): void {
  const mediaType = headers['content-type']?.split(';', 1)[0]!.trim();
  if (mediaType?.toLowerCase() === 'application/json') return;
  if (!mediaType && Number(headers['content-length']) > 0) {
    throw new Refusal(400, 'content-type header required when content-length > 0');
  }
  throw new Refusal(415, `The media type ${excerpt(mediaType || 'None')} is not supported, use application/json`);
}

export function readBody(
  request: Request,
  response: Response,
  limit: number = DEFAULT_MAX_BYTES,
): Promise<Buffer | undefined> {
  const read = entryOf(readers, limit, () => express.raw({ type: () => true, limit }));
  return new Promise((resolve, reject) => {
    void read(request, response, (error?: unknown) => {
      if (!error) return resolve(request.body as Buffer | undefined);
      const { status, message } = error as { status?: number; message: string };
      if (status === 413) return reject(new Refusal(413, `The request body is larger than ${limit} bytes.`));
      return reject(new Refusal(status === 415 ? 415 : 400, `The request body could not be read: ${excerpt(message)}`));
    });
  });
}

export function parseJson(bytes: Buffer | undefined): unknown {
  let text = '';
  let value: unknown;
  try {
    text = utf8.decode(bytes);
    value = JSON.parse(text);
  } catch (error) {
    const [, field, word] = NOT_A_NUMBER.exec(text) ?? [];
    throw new Refusal(
      400,
      `Malformed JSON: ${field ? `'${field}' is ${word}, which is not a JSON number` : (error as Error).message}`,
    );
  }
  checkContent(value, []);
  return value;
}

/** For a body that its route does not take. Placement ignores one, so it need not be JSON. */
export function parseIgnored(bytes: Buffer): unknown {
  try {
    return parseJson(bytes);
  } catch {
    return undefined;
  }
}

function checkContent(value: unknown, path: (string | number)[]): void {
  if (typeof value === 'string' && !isStorable(value)) throw unstorable(fieldAt(path));
  if (typeof value !== 'object' || value === null) return;
  if (path.length === MAX_BODY_DEPTH) {
    throw new Refusal(
      400,
      `JSON is nested more than ${MAX_BODY_DEPTH} levels deep in ${excerpt(fieldAt(path.slice(0, 3)))}.`,
    );
  }
  for (const key of Array.isArray(value) ? value.keys() : Object.keys(value)) {
    path.push(key);
    checkContent(key, path);
    checkContent((value as Record<string, unknown>)[key], path);
    path.pop();
  }
}

function fieldAt(path: readonly (string | number)[]): string {
  return path.length > 0 ? `field '${path.join('.')}'` : 'the body';
}
