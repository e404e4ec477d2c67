// A copy of the built program that takes no row lock on providers, to show that the checks can fail.
import { cpSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const LOCK = 'ORDER BY uuid FOR UPDATE';

/** Returns the path of the copy's main module. */
export function copyWithoutLock(atEnd) {
  const copy = mkdtempSync(join(tmpdir(), 'berth-without-lock-'));
  atEnd(() => rmSync(copy, { recursive: true }));
  for (const part of ['dist', 'db', 'openapi', 'package.json']) {
    cpSync(join(ROOT, part), join(copy, part), { recursive: true });
  }
  symlinkSync(join(ROOT, 'node_modules'), join(copy, 'node_modules'));

  const locks = join(copy, 'dist/store/locks.js');
  const source = readFileSync(locks, 'utf8');
  if (!source.includes(LOCK)) throw new Error(`store/locks.js no longer says "${LOCK}".`);
  writeFileSync(locks, source.replaceAll(LOCK, ''));
  return join(copy, 'dist/cli/main.js');
}
