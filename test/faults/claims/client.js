// One client: it sends a write to either replica, and then may read what it touched from the other.
import { setTimeout as sleep } from 'node:timers/promises';
import { paths } from '../views.js';
import { anyHoldings, anyInventories, COMMON_CONSUMERS, consumersOf, DEVICES, parentOf, PROVIDERS } from './fleet.js';
import * as writes from './writes.js';

/** Keeps an outage from using up the run's operations. */
const BACK_OFF_MS = 250;
/** The share of acknowledged writes that are read back. A read costs about as much as a write. */
const READ_BACK = 0.25;

export class Client {
  #index;
  #random;
  #history;
  #replicas;
  /** Consumers' generations as last seen. A stale one only earns a 409. */
  #generations = new Map();
  #unknownWrites = 0;

  constructor(index, random, history, replicas) {
    this.#index = index;
    this.#random = random;
    this.#history = history;
    this.#replicas = replicas;
  }

  async step() {
    const write = await this.#choose();
    if (!write) return;
    const replica = this.#replica();
    const { outcome, lackedRoom } = await this.#history.write(replica, write);
    if (outcome === 'unknown') {
      this.#unknownWrites++;
      await sleep(BACK_OFF_MS);
    }
    const { claims = {}, released } = write.effect;
    for (const uuid of released ? [released] : Object.keys(claims)) {
      if (outcome === 'acknowledged') this.#generations.set(uuid, released ? null : claims[uuid].generation + 1);
      else if (!lackedRoom) this.#generations.set(uuid, (await this.#read(paths.consumer(uuid)))?.generation ?? null);
    }
    if (outcome === 'acknowledged' && this.#random.chance(READ_BACK))
      await this.#read(this.#random.pick(this.#pathsShowing(write.effect)), replica);
  }

  /**
   * Writes to different consumers share no lock, so a project's totals have one order only while its writes come one
   * at a time. A write of unknown outcome may still be running, so the client moves on to a new project.
   */
  get #project() {
    return `project-${this.#index}-${this.#unknownWrites}`;
  }

  #choose() {
    const random = this.#random;
    const consumers = random.chance(0.05) ? COMMON_CONSUMERS : consumersOf(this.#index);
    const [one, other] = random.pickTwo(consumers);
    const roll = random.between(1, 100);
    if (roll <= 2) return this.#createOrDelete(random.pick(DEVICES));
    if (roll <= 5) return this.#resize(random.pick(PROVIDERS));
    if (roll <= 8) return this.#reshape(one);
    if (roll <= 24) return writes.claimTogether({ [one]: this.#claimFor(one), [other]: this.#claimFor(other) });
    if (roll <= 50 && this.#generations.get(one)) return writes.release(one);
    return writes.claim(one, this.#claimFor(one));
  }

  #claimFor(consumer, provider) {
    return {
      project: COMMON_CONSUMERS.includes(consumer) ? 'common' : this.#project,
      generation: this.#generations.get(consumer) ?? null,
      holdings: anyHoldings(this.#random, provider),
    };
  }

  async #createOrDelete(device) {
    const exists = await this.#read(paths.usages(device));
    return exists ? writes.deleteProvider(device) : writes.createProvider(device, parentOf(device));
  }

  async #newInventories(provider) {
    const inventories = anyInventories(this.#random);
    const present = await this.#read(paths.inventories(provider));
    return present && { generation: present.resource_provider_generation, inventories };
  }

  async #resize(provider) {
    const wanted = await this.#newInventories(provider);
    return wanted && writes.resize(provider, wanted);
  }

  /** Changes the inventories of a host and its device, and moves a consumer onto the device. */
  async #reshape(consumer) {
    const device = this.#random.pick(DEVICES);
    const host = parentOf(device);
    const [forHost, forDevice] = await Promise.all([host, device].map((uuid) => this.#newInventories(uuid)));
    const claims = { [consumer]: this.#claimFor(consumer, device) };
    return forHost && forDevice && writes.reshape({ [host]: forHost, [device]: forDevice }, claims);
  }

  #pathsShowing({ claims = {}, inventories = {}, released, created, deleted }) {
    if (created || deleted) return [paths.usages(created?.uuid ?? deleted)];
    const consumers = released ? [released] : Object.keys(claims);
    const isOwn = consumers.some((uuid) => !COMMON_CONSUMERS.includes(uuid));
    return [
      ...consumers.map(paths.consumer),
      ...Object.values(claims).flatMap(({ holdings }) => Object.keys(holdings).map(paths.usages)),
      ...Object.keys(inventories).map(paths.inventories),
      ...(isOwn ? [paths.project(this.#project)] : []),
    ];
  }

  #read(path, follows) {
    return this.#history.read(this.#replica(follows), path, follows);
  }

  #replica(avoided) {
    const preferred = this.#random.pickTwo(this.#replicas).filter(({ url }) => url);
    return preferred.find((replica) => replica !== avoided) ?? avoided;
  }
}
