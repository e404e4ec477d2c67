import { runBerth } from '../../support/process.js';
import { withBerth, withDatabase } from '../own-berth.js';

const HOSTS = 5000;

const fleetFile = (version) => `
defaults:
  labels: { version: ${version} }
  inventories: { VCPU: ${32 * version}, MEMORY_MB: ${131072 * version}, DISK_GB: 2000 }
  traits: [HW_CPU_X86_AVX2, CUSTOM_VERSION_${version}, "!CUSTOM_VERSION_${version - 1}"]
  aggregates: [abcdef00-0000-4000-8000-000000000001]
hosts:
  - name: rack[001-${HOSTS / 40}]-[01-40]
`;

export const apply = {
  name: 'apply',
  about: 'the whole `berth apply` and `berth export` commands on 5,000 hosts',
  run: (options) =>
    withDatabase(options.databaseUrl, (databaseUrl) =>
      withBerth(databaseUrl, options.serveFlags, async ({ api }) => [{ title: 'apply', rows: await measure(api.url) }]),
    ),
};

async function measure(url) {
  const rows = [];
  const time = async (step, args, input) => {
    const startMs = performance.now();
    const { code, stdout, stderr } = await runBerth([...args, '--url', url], { input });
    rows.push({ step, hosts: HOSTS, commandMs: performance.now() - startMs });
    if (code !== 0) throw new Error(`berth ${args[0]} failed: ${stderr}`);
    return stdout;
  };
  const timeApply = async (step, file, outcome) => {
    const summary = (await time(step, ['apply', '-'], file)).trimEnd().split('\n').at(-1);
    if (summary !== `${HOSTS} hosts: ${HOSTS} ${outcome}.`) throw new Error(`Wrong answer from apply: ${summary}`);
  };
  await timeApply('create', fleetFile(1), 'created');
  await timeApply('identical', fleetFile(1), 'identical');
  await timeApply('change all', fleetFile(2), 'changed');
  await timeApply('apply the export', await time('export', ['export']), 'identical');
  return rows;
}
