// PGlite, behind the same driver and the same SQL as a server.
import { existsSync } from 'node:fs';
import { mkdir, open, rename, rm, type FileHandle } from 'node:fs/promises';
import { join } from 'node:path';
import { Duplex } from 'node:stream';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { PGlite } from '@electric-sql/pglite';
import { tryLock } from 'fs-native-extensions';
import { Failure } from '../../../support/failure.ts';
import { Database } from './database.ts';

const TERMINATE = 'X'.charCodeAt(0);

export async function openEmbedded(folder: string): Promise<Database> {
  const lock = await lockFolder(folder);
  const dataPath = join(folder, 'pgdata');
  if (!existsSync(dataPath)) await initialise(dataPath);
  const engine = await PGlite.create(dataPath);
  // PGlite has a single session.
  const pool = {
    max: 1,
    connectionTimeoutMillis: 0,
    ssl: false,
    user: 'postgres',
    stream: () => new EngineSocket(engine),
  };
  return new Database(pool, async () => {
    await engine.close();
    await lock.close();
  });
}

/** Two processes on one folder would lose commits. The kernel drops this lock when its holder dies. */
async function lockFolder(folder: string): Promise<FileHandle> {
  const lock = await mkdir(folder, { recursive: true })
    .then(() => open(join(folder, 'lock'), 'a'))
    .catch((error: Error) => {
      throw new Failure(`Cannot keep data in ${folder}: ${error.message}. Choose another --data-dir.`);
    });
  if (tryLock(lock.fd)) return lock;
  await lock.close();
  throw new Failure(`Another process has ${folder} open. Stop it, or choose another --data-dir.`);
}

/** Built aside and then renamed, so that an interrupted first start leaves no half-made database. */
async function initialise(dataPath: string): Promise<void> {
  const draft = `${dataPath}.new`;
  await rm(draft, { recursive: true, force: true });
  await (await PGlite.create(draft)).close();
  await rename(draft, dataPath);
}

/** What pg takes for a socket: it hands the engine whole protocol messages. */
class EngineSocket extends Duplex {
  readonly #engine: PGlite;
  #unread: Buffer = Buffer.alloc(0);
  #started = false;

  constructor(engine: PGlite) {
    super();
    this.#engine = engine;
  }

  connect(): void {
    // The engine's session outlives a dropped connection, with its transaction and its statements.
    this.#engine
      .exec('ROLLBACK')
      .then(() => this.#engine.exec('DISCARD ALL'))
      .then(
        () => this.emit('connect'),
        (error: Error) => this.destroy(error),
      );
  }

  setNoDelay(): void {}
  setKeepAlive(): void {}
  ref(): void {}
  unref(): void {}
  override _read(): void {}

  override _writev(writes: { chunk: Buffer }[], done: (error?: Error) => void): void {
    this.#unread = Buffer.concat([this.#unread, ...writes.map(({ chunk }) => chunk)]);
    this.#execute().then(() => done(), done);
  }

  override _final(done: () => void): void {
    this.destroy();
    done();
  }

  async #execute(): Promise<void> {
    const replies: Buffer[] = [];
    const onRawData = (data: Uint8Array): void => void replies.push(Buffer.from(data));
    for (let message; (message = this.#nextMessage());) {
      if (message[0] !== TERMINATE) await this.#engine.execProtocolRawStream(message, { onRawData });
    }
    // Without a turn of the event loop here, a chain of queries would starve HTTP.
    await nextTurn();
    for (const reply of replies) this.push(reply);
  }

  #nextMessage(): Buffer | undefined {
    // Every message but the first has a type byte before its length.
    const lengthAt = this.#started ? 1 : 0;
    if (this.#unread.length < lengthAt + 4) return undefined;
    const end = lengthAt + this.#unread.readInt32BE(lengthAt);
    if (this.#unread.length < end) return undefined;
    const message = this.#unread.subarray(0, end);
    this.#unread = this.#unread.subarray(end);
    this.#started = true;
    return message;
  }
}
