// What the steps' commands act on: machines, and the servers that own the consumers.
import { setTimeout as sleep } from 'node:timers/promises';
import { requestOf } from './fleet.js';
import { migrate } from './nova.js';

export class Platform {
  /** The UUIDs of the live consumers, from before they are placed. */
  owners = new Set();
  nextOrder = 1;
  /** The UUIDs of the hosts whose machines are running. */
  machines = new Set();
  /** By consumer, while Nova moves it. */
  migrations = new Map();
  #random;
  #caller;
  #commands = new Map();
  #stopped = new Set();
  #lastSettledStep = 0;

  constructor(random, caller) {
    this.#random = random;
    this.#caller = caller;
  }

  /** Says whether the command succeeded. The work outlives a killed executor, and a repeat only waits for it. */
  async run(step) {
    if (step.id <= this.#lastSettledStep) return false;
    if (!this.#commands.has(step.id)) this.#commands.set(step.id, this.#carryOut(step));
    return this.#commands.get(step.id);
  }

  /** For when no step is open. Waits for the work under way, and returns the ids of the steps whose command succeeded. */
  async settle(lastStep) {
    this.#lastSettledStep = lastStep;
    const succeeded = new Set();
    for (const [id, command] of this.#commands) if (await command) succeeded.add(id);
    this.#commands.clear();
    this.#stopped.clear();
    return succeeded;
  }

  async #carryOut(step) {
    const random = this.#random;
    if (step.kind === 'start_host') return this.#start(step.host.uuid);
    if (step.kind === 'stop_host') return this.#stop(step);
    await sleep(random.between(0, 30));
    const [move] = step.consumers;
    // Nova moves servers one by one, which would split a group that must stay together. It migrates none off a dead host.
    const isNovas = step.goal !== 'recover' && requestOf(move.uuid).rule !== 'together' && random.chance(0.5);
    if (!isNovas || !this.owners.has(move.uuid) || this.migrations.has(move.uuid)) return random.chance(0.85);
    const migration = migrate(this.#caller, step.id, move, random.chance(0.35));
    this.migrations.set(move.uuid, migration);
    const hasMoved = await migration;
    this.migrations.delete(move.uuid);
    // Nova's client may exit 0 after a roll-back.
    return hasMoved || random.chance(0.5);
  }

  /** A start that fails leaves its machine running, which is the case that needs a stop. */
  #start(host) {
    // A command may outlast its lease by some seconds, and so come after the stop.
    if (this.#stopped.has(host)) return false;
    this.machines.add(host);
    return this.#random.chance(0.6);
  }

  /** Only the stops of a scale-in fail: after a failed start, Berth asks once and has no host to remember the machine by. */
  #stop({ goal, host }) {
    if (goal === 'scale-in' && this.#random.chance(0.15)) return false;
    this.machines.delete(host.uuid);
    this.#stopped.add(host.uuid);
    return true;
  }
}
