// Two `berth run` processes, and the loopback server that they call. It passes their requests on to a replica and so
// puts them on the record, and it hands their commands to the platform.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json, text } from 'node:stream/consumers';
import { launchBerth } from '../../support/process.js';
import { waitFor } from '../polling.js';
import { KINDS } from './caller.js';

export const LEASE_SECONDS = 2;
export const RENEWAL = 'renew lease';
const KIND_BY_VERB = { lease: KINDS.lease, renew: RENEWAL, result: KINDS.result };

export class Executors {
  /** While it is false, requests get 503 and do not reach Berth. */
  #isOpen = false;
  #underWay = 0;
  #killsWanted = 0;
  #processes = new Map();
  #caller;
  #platform;
  #errors;
  #launch;

  /** `errors` collects what went wrong. */
  constructor(caller, platform, errors) {
    this.#caller = caller;
    this.#platform = platform;
    this.#errors = errors;
  }

  async start(main, atEnd) {
    const server = createServer((request, response) => void this.#serve(request, response));
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const url = `http://127.0.0.1:${server.address().port}`;
    this.#launch = (name) => {
      const command = `curl --silent --fail --noproxy '*' --data-binary @- ${url}/commands/${name}`;
      const flags = ['--url', url, '--token', 'admin', '--watch', '--parallel', '2', '--lease', `${LEASE_SECONDS}s`];
      const child = launchBerth(['run', ...flags, '--exec', command], { main });
      const output = text(child.stderr);
      child.stdout.resume();
      child.on('exit', async () => child.killed || this.#errors.push(`berth run ended: ${(await output).slice(-500)}`));
      this.#processes.set(name, child);
    };
    for (const name of ['first', 'second']) this.#launch(name);
    atEnd(() => this.#processes.forEach((child) => child.kill('SIGKILL')));
  }

  /** Kills the next executor whose command reaches the platform, and starts another. */
  killOneAtWork() {
    this.#killsWanted++;
    return waitFor('an executor to run a command', () => this.#killsWanted === 0);
  }

  open() {
    this.#isOpen = true;
  }

  close() {
    this.#isOpen = false;
    return waitFor("the executors' requests to end", () => this.#underWay === 0);
  }

  async #serve(request, response) {
    // A killed executor may leave half a request.
    const body = await json(request).catch(() => undefined);
    const isCommand = request.url.startsWith('/commands/');
    const answer =
      body && this.#isOpen && (await (isCommand ? this.#run(request.url, body) : this.#relay(request.url, body)));
    // Berth's client takes no answer that lacks a request id.
    response.writeHead(answer?.status ?? 503, {
      'content-type': 'application/json',
      'x-openstack-request-id': 'relayed',
    });
    response.end(JSON.stringify(answer?.body ?? {}));
  }

  async #run(path, step) {
    const command = this.#platform.run(step);
    if (this.#killsWanted > 0) {
      const name = path.split('/').at(-1);
      this.#processes.get(name).kill('SIGKILL');
      this.#launch(name);
      this.#killsWanted--;
    }
    return { status: (await command) ? 200 : 409 };
  }

  async #relay(path, body) {
    const [step, verb] = path.split('/').slice(-2);
    this.#underWay++;
    const write = await this.#caller.write(KIND_BY_VERB[verb], `POST ${path}`, body, {
      ...body,
      step: Number(step),
      isFromProcess: true,
    });
    this.#underWay--;
    return write;
  }
}
