// The API's descriptions as JSON, for src/support/openapi.ts. Parsing the YAML would add a third of a second to each start.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { parse } from 'yaml';

for (const file of readdirSync('openapi', { recursive: true }).filter((name) => name.endsWith('.yaml'))) {
  const target = `dist/openapi/${file}.json`;
  mkdirSync(dirname(target), { recursive: true });
  writeFileSync(target, JSON.stringify(parse(readFileSync(`openapi/${file}`, 'utf8'), { merge: true })));
}
