import { execFile } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { useBerth } from './support/berth.ts';

const berth = useBerth();
const README = readFileSync('README.md', 'utf8');

/** Runs a section's script, and requires each of its whole-line comments in what it prints. */
async function expectSectionToRun(heading, promises) {
  const [, script] = new RegExp(`## ${heading}\n.*?\`\`\`sh\n(.*?)\`\`\``, 's').exec(README);
  const command = `berth() { "${process.execPath}" dist/cli/main.js "$@"; }\n${script}`;
  const { stdout } = await promisify(execFile)('bash', ['-ec', command], {
    env: { ...process.env, BERTH_URL: berth.url },
  });
  const promised = script.match(/(?<=^# ).*/gm);
  expect(promised).toHaveLength(promises);
  for (const line of promised) expect(stdout).toContain(line);
}

test("the README's walk-through runs, and prints what its comments say", async () => {
  await expectSectionToRun('A walk-through', 2);
  const { consumers } = (await berth.api.get('/berth/v1/consumers')).body;
  expect(consumers.map(({ hosts }) => hosts[0].name).toSorted()).toEqual(['n2', 'n3']);
});

test('so does its first claim', () => expectSectionToRun('A first claim', 2));

test('every link in the manual leads to a file and a heading, and the README lists every page', () => {
  const pages = readdirSync('docs', { recursive: true })
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`);
  const anchorsIn = (file) =>
    readFileSync(file, 'utf8')
      .match(/(?<=^#+ ).*/gm)
      .map((title) =>
        title
          .toLowerCase()
          .replace(/[^\w -]/g, '')
          .replaceAll(' ', '-'),
      );
  const broken = ['README.md', ...pages].flatMap((page) =>
    [...readFileSync(page, 'utf8').matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)]
      .filter(([, path, anchor]) => {
        const file = path ? join(dirname(page), path) : page;
        return !existsSync(file) || (anchor && !anchorsIn(file).includes(anchor));
      })
      .map(([link]) => `${page} ${link}`),
  );
  expect([broken, pages.filter((page) => !README.includes(`(${page})`))]).toEqual([[], []]);
});
