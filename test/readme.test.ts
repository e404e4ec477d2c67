import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { useBerth } from './support/berth.ts';

const berth = useBerth();

test("the README's first claim runs, and prints what its comments say", async () => {
  const [, script] = /## A first claim\s+```sh\n(.*?)```/s.exec(readFileSync('README.md', 'utf8'));
  const { stdout } = await promisify(execFile)('bash', ['-ec', script], {
    env: { ...process.env, BERTH_URL: berth.url },
  });
  const promised = script.match(/(?<=^# ).*/gm);
  expect(promised).toHaveLength(2);
  for (const line of promised) expect(stdout).toContain(line);
});
