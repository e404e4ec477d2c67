// A batch scheduler for two teams. Each job has a worker process, which claims room, runs, and gives the room back.
// A worker that dies needs no cleaning up after: its claim expires, and its job is run again.
import { fork } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { BerthClient, BerthError } from 'berth/client';

const QUOTAS = { red: 8, blue: 4 };
const JOB = { count: 4, resources: { VCPU: 4 }, seconds: 2 };
const TTL_SECONDS = 3;
const MAX_ATTEMPTS = 3;

const berth = new BerthClient({
  url: process.env.BERTH_URL ?? 'http://127.0.0.1:8778',
  token: process.env.BERTH_TOKEN ?? 'admin',
});

async function claim(team: string, name: string, uuid: string): Promise<string> {
  const consumer = { uuid, project_id: team, user_id: team, labels: { name }, request: { resources: JOB.resources } };
  for (;;) {
    // The cursor is taken first, so that a release between the refusal and the wait is not missed.
    const { next: after } = await berth.listEvents({ latest: true, limit: 1 });
    try {
      const { placements } = await berth.place({ consumers: [{ ...consumer, ttl_seconds: TTL_SECONDS }] });
      return placements[0]!.host.name;
    } catch (error) {
      if (!(error instanceof BerthError) || !isWorthWaiting(error)) throw error;
      await berth.listEvents({ after, kind: ['consumer.deleted', 'project', 'host', 'provider'], wait: 20 });
    }
  }
}

function isWorthWaiting({ code, details: { fits_when_empty, requested = 0, limit = 0 } }: BerthError): boolean {
  return fits_when_empty ?? (code === 'berth.over_quota' && requested <= limit);
}

async function work(team: string, name: string): Promise<void> {
  const uuid = randomUUID();
  const host = await claim(team, name, uuid);
  // A job whose claim has gone must not run on: its room is somebody else's by now.
  const renewer = berth.keepRenewed({ ttlSeconds: TTL_SECONDS, onGone: () => process.exit(1) });
  renewer.add(uuid);
  console.log(`${name} runs on ${host} as process ${process.pid}`);
  await sleep(JOB.seconds * 1000);
  renewer.stop();
  await berth.request('DELETE', `/allocations/${uuid}`).catch(() => console.log(`${name} leaves its claim to expire`));
}

async function supervise(team: string, name: string): Promise<void> {
  for (let attempt = 1; attempt <= MAX_ATTEMPTS; attempt++) {
    const [code] = await once(fork(process.argv[1]!, [team, name]), 'exit');
    if (code === 0) return console.log(`${name} is done`);
    console.log(`${name} has lost its worker`);
  }
  process.exitCode = 1;
}

const [team, name] = process.argv.slice(2);
if (team && name) await work(team, name);
else {
  await Promise.all(
    Object.entries(QUOTAS).map(async ([id, VCPU]) => {
      await berth.labelProject(id, { limits: { VCPU } });
      await Promise.all(Array.from({ length: JOB.count }, (_, index) => supervise(id, `${id}-${index + 1}`)));
    }),
  );
}
