// A command runs in a process group of its own, so that Ctrl-C does not reach it and all of it can be ended at once.
import { spawn } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';

const GRACE_SECONDS = 5;
const LOOK_EVERY_MS = 50;
const GUARD = `read -r _ || { kill -TERM "-$0" && sleep ${GRACE_SECONDS} && kill -KILL "-$0"; }`;

export async function endGroup(leader: number): Promise<void> {
  const deadline = performance.now() + GRACE_SECONDS * 1000;
  let isAlive = signalGroup(leader, 'SIGTERM');
  while (isAlive && performance.now() < deadline) {
    await sleep(LOOK_EVERY_MS);
    isAlive = signalGroup(leader, 0);
  }
  if (isAlive) signalGroup(leader, 'SIGKILL');
}

/**
 * Ends the group if this process dies, even by `kill -9`: the command would otherwise run on beside its own repeat.
 * The guard is a shell that sees its input close. The function that is returned dismisses it.
 */
export function guardGroup(leader: number): () => void {
  const guard = spawn('/bin/sh', ['-c', GUARD, String(leader)], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  // A command is not failed for want of a guard.
  guard.on('error', () => {}).stdin?.on('error', () => {});
  return () => guard.stdin?.end('\n');
}

function signalGroup(leader: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(-leader, signal);
  } catch {
    return false;
  }
}
