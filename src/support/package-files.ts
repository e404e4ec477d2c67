import { readFileSync } from 'node:fs';

/** A file that ships with the package, by its path from the package's root. */
export function packageUrl(path: string): URL {
  return new URL(`../../${path}`, import.meta.url);
}

export function readPackageFile(path: string): string {
  return readFileSync(packageUrl(path), 'utf8');
}
