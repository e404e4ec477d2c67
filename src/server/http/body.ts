import express, { type Request, type RequestHandler, type Response } from 'express';
import { Refusal } from '../../core/ledger/refusal.ts';
import { entryOf } from '../../support/collections.ts';
import { excerpt, isStorable } from '../../support/text.ts';
import { unstorable } from './errors.ts';
import { MAX_DEPTH, parseInPieces } from './json-pieces.ts';

const DEFAULT_MAX_BYTES = 8 * 1024 * 1024;
const LARGE_BYTES = 1024 * 1024;
const MAX_SILENCE_SECONDS = 10;
const VALUES_BETWEEN_PAUSES = 10_000;
const BYTE_ORDER_MARK = Buffer.from('\ufeff');

const readers = new Map<number, RequestHandler>();
// Python writes these, and the parser's own message would not say where.
const NOT_A_NUMBER = /"(\w{1,64})"\s{0,8}:\s{0,8}(NaN|-?Infinity)/;

export function carriesBody({ headers }: Request): boolean {
  return Number(headers['content-length']) > 0 || headers['transfer-encoding'] !== undefined;
}

/** By its headers. One of unknown length counts only on a route that is meant for large bodies, since claims may come in chunks. */
export function mayBeLarge({ headers }: Request, limit: number = DEFAULT_MAX_BYTES): boolean {
  const isUnknown = headers['transfer-encoding'] !== undefined || headers['content-encoding'] !== undefined;
  return Number(headers['content-length']) > LARGE_BYTES || (isUnknown && limit > DEFAULT_MAX_BYTES);
}

export function checkMediaType({ headers }: Request): void {
  const mediaType = headers['content-type']?.replace(/;.*/s, '').trim();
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
    // Only a few large bodies are read at a time, so one that has stopped arriving must give up its turn.
    if (mayBeLarge(request, limit))
      request.setTimeout(MAX_SILENCE_SECONDS * 1000, () => {
        response.setHeader('connection', 'close');
        reject(
          new Refusal(408, `No more of the request body came for ${MAX_SILENCE_SECONDS} seconds, which is the limit.`),
        );
      });
    void read(request, response, (error?: unknown) => {
      if (request.socket.timeout) request.setTimeout(0);
      if (!error) return resolve(request.body as Buffer | undefined);
      const { status, message } = error as { status?: number; message: string };
      if (status === 413) return reject(new Refusal(413, `The request body is larger than ${limit} bytes.`));
      return reject(new Refusal(status === 415 ? 415 : 400, `The request body could not be read: ${excerpt(message)}`));
    });
  });
}

export function* parseJson(bytes: Buffer = Buffer.alloc(0)): Generator<void, unknown> {
  let value: unknown;
  try {
    value = yield* parseInPieces(bytes.subarray(bytes.subarray(0, 3).equals(BYTE_ORDER_MARK) ? 3 : 0));
  } catch (error) {
    if (error instanceof Refusal) throw error;
    const [, field, word] = NOT_A_NUMBER.exec(bytes.toString('utf8', 0, DEFAULT_MAX_BYTES)) ?? [];
    throw new Refusal(
      400,
      `Malformed JSON: ${field ? `'${field}' is ${word}, which is not a JSON number` : (error as Error).message}`,
    );
  }
  checkText(value, []);
  if (typeof value === 'object' && value !== null) yield* checkContent(value, [], { values: 0 });
  return value;
}

function* checkContent(container: object, path: (string | number)[], seen: { values: number }): Generator<void, void> {
  if (path.length === MAX_DEPTH) {
    throw new Refusal(
      400,
      `JSON is nested more than ${MAX_DEPTH} levels deep in ${excerpt(fieldAt(path.slice(0, 3)))}.`,
    );
  }
  for (const key of Array.isArray(container) ? container.keys() : Object.keys(container)) {
    const value = (container as Record<string, unknown>)[key];
    path.push(key);
    checkText(key, path);
    if (typeof value === 'object' && value !== null) yield* checkContent(value, path, seen);
    else checkText(value, path);
    path.pop();
    if (++seen.values % VALUES_BETWEEN_PAUSES === 0) yield;
  }
}

function checkText(value: unknown, path: readonly (string | number)[]): void {
  if (typeof value === 'string' && !isStorable(value)) throw unstorable(fieldAt(path));
}

function fieldAt(path: readonly (string | number)[]): string {
  return path.length > 0 ? `field '${path.join('.')}'` : 'the body';
}
