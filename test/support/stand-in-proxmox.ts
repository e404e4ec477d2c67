// Stands in for Proxmox VE. With BERTH_TEST_TRAFFIC it records each exchange, for .ci/proxmox-schema.js.
import { once } from 'node:events';
import { appendFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { selfSigned } from './certificates.ts';

export const [TOKEN_ID, SECRET] = ['berth@pve!ci', '5ec2e7aa-0000-4000-8000-000000000000'];
const GIBIBYTE = 1024 ** 3;
const AUDITOR = { 'Sys.Audit': 1, 'VM.Audit': 1, 'Pool.Audit': 1 };
const JOB_TYPES = {
  migrate: { qemu: 'qmigrate', lxc: 'vzmigrate', ha: 'hamigrate' },
  shutdown: { qemu: 'qmshutdown', lxc: 'vzshutdown', ha: 'hastop' },
  start: { qemu: 'qmstart', lxc: 'vzstart', ha: 'hastart' },
};

const sidOf = ({ type, vmid }) => `${type === 'qemu' ? 'vm' : 'ct'}:${vmid}`;

class Cluster {
  reset() {
    Object.assign(this, {
      nodes: { n1: 'online', n2: 'online', n3: 'online' },
      quorate: 1,
      permissions: { '/': AUDITOR, '/vms': AUDITOR, '/pool': AUDITOR },
      guests: [],
      rules: [],
      jobs: [],
      /** Each change that was asked for. */
      calls: [],
      /** By a guest's name: the error of its next task, or 'hang'. */
      fates: {},
      /** It may give `[status, reason]`, or 'lose' to act and then drop the connection. */
      intercept: () => {},
      mostAtOnce: 0,
    });
  }

  /** `ha` has its fields under HA, `checks` those of a migration's preconditions, and `along` whom HA moves with it. */
  add(name, fields = {}) {
    const guest = { type: 'qemu', vmid: 100 + this.guests.length, name, node: 'n1', status: 'running' };
    this.guests.push(Object.assign(guest, { maxcpu: 2, maxmem: GIBIBYTE }, fields));
    return guest;
  }

  answer(method, { pathname, searchParams }, body) {
    const path = pathname.replace('/api2/json', '');
    const [, top, node, kind, id, ...rest] = path.split('/').map(decodeURIComponent);
    if (top !== 'nodes') return [200, this.#list(path, Object.fromEntries(searchParams))];
    if (this.nodes[node] === 'offline') return [595, 'No route to host'];
    if (kind === 'tasks') return [200, this.#onJob(method, id, rest[0])];
    const guest = this.guests.find((each) => each.vmid === Number(id) && each.node === node && each.type === kind);
    if (!guest) return [500, `Configuration file 'nodes/${node}/qemu-server/${id}.conf' does not exist`];
    const verb = rest.at(-1);
    if (verb === 'current') return [200, { vmid: guest.vmid, status: guest.status, ha: { managed: guest.ha ? 1 : 0 } }];
    if (guest.lock) return [500, `VM is locked (${guest.lock})`];
    if (method === 'POST') return this.#order(guest, verb, body);
    const none = { local_disks: [], local_resources: [], 'mapped-resources': [], 'mapped-resource-info': {} };
    return [200, { ...none, 'has-dbus-vmstate': 1, running: Number(guest.status === 'running'), ...guest.checks }];
  }

  #list(path, { type, path: object }) {
    const nodes = Object.entries(this.nodes);
    const lists = {
      '/access/permissions': () =>
        object
          ? { [object]: this.guests.some(({ vmid, isHidden }) => isHidden && object === `/vms/${vmid}`) ? {} : AUDITOR }
          : this.permissions,
      '/cluster/ha/rules': () => this.rules,
      '/cluster/tasks': () =>
        this.jobs.map(({ upid, outcome }) => ({ upid, ...(outcome && { endtime: 1, status: outcome }) })),
      '/cluster/status': () => [
        { type: 'cluster', id: 'cluster', name: 'pve', quorate: this.quorate },
        ...nodes.map(([name, state]) => ({ type: 'node', id: name, name, online: Number(state !== 'offline') })),
      ],
      '/cluster/ha/status/current': () => [
        ...nodes.map(([node, state]) => ({ type: 'lrm', id: `lrm:${node}`, node, status: `${node} (${state}, now)` })),
        ...this.guests
          .filter(({ ha }) => ha)
          .map((guest) => ({ sid: sidOf(guest), node: guest.node, crm_state: 'started', ...guest.ha }))
          .map((service) => ({ type: 'service', id: `service:${service.sid}`, status: service.sid, ...service })),
      ],
      '/cluster/resources': () =>
        type === 'node'
          ? nodes.map(([node]) => this.#row({ type, id: node, node }, { maxcpu: 16, maxmem: 16 * GIBIBYTE }))
          : this.guests.filter(({ isHidden }) => !isHidden).map((guest) => this.#guestRow(guest)),
    };
    return lists[path]();
  }

  #guestRow({ type, vmid, node, pool, tags, lock, name, status, template, maxcpu, maxmem }) {
    const id = `${type}/${vmid}`;
    return this.#row({ id, type, vmid, node, pool, tags, lock }, { name, status, template, maxcpu, maxmem });
  }

  #row(stored, broadcast) {
    return { ...stored, ...(this.nodes[stored.node] === 'offline' ? { status: 'unknown' } : broadcast) };
  }

  #order(guest, verb, { target, ...flags }) {
    if (verb === 'migrate' && guest.status === 'running' && !flags.online && !flags.restart)
      return [500, "can't migrate running VM without --online"];
    this.calls.push([verb, guest.name, ...Object.keys(flags)].join(' '));
    const change = target ? { node: target } : { status: verb === 'start' ? 'running' : 'stopped' };
    const act = (each, owner) => {
      const fate = this.fates[each.name];
      delete this.fates[each.name];
      const job = this.#job(each, JOB_TYPES[verb][each.type], owner, change);
      if (each.ha) each.ha.crm_state = target ? 'migrate' : 'request_stop';
      if (fate !== 'hang') job.end(fate);
      return job;
    };
    if (!guest.ha) return [200, act(guest, TOKEN_ID).upid];
    const request = this.#job(guest, JOB_TYPES[verb].ha, TOKEN_ID, {});
    request.end();
    setTimeout(() => [guest, ...(guest.along ?? [])].forEach((each) => act(each, 'root@pam')), 200);
    return [200, request.upid];
  }

  #job(guest, type, user, change) {
    const { node, vmid } = guest;
    const starttime = 0x60000000 + this.jobs.length;
    const upid = `UPID:${node}:00000001:00000001:${starttime.toString(16)}:${type}:${vmid}:${user}:`;
    const job = { upid, fields: { upid, node, type, user, starttime, id: String(vmid), pid: 1, pstart: 1 } };
    job.end = (error) => {
      Object.assign(job, { error, outcome: error ? 'migration aborted' : 'OK' });
      if (!error) Object.assign(guest, change);
      if (guest.ha) guest.ha.crm_state = 'started';
    };
    this.jobs.push(job);
    return job;
  }

  #onJob(method, upid, part) {
    const job = this.jobs.find((each) => each.upid === upid);
    if (method === 'DELETE') return (job.end('interrupted by signal'), null);
    if (part === 'status')
      return { ...job.fields, status: job.outcome ? 'stopped' : 'running', exitstatus: job.outcome };
    return ['starting', `12:00:00 ERROR: ${job.error}`, `TASK ERROR: ${job.outcome}`].map((t, n) => ({ n, t }));
  }
}

export async function startProxmox() {
  const [cluster, own] = [new Cluster(), selfSigned()];
  let open = 0;
  const server = createServer(own, async (request, response) => {
    const { method, headers } = request;
    cluster.mostAtOnce = Math.max(cluster.mostAtOnce, ++open);
    const [url, body] = [new URL(request.url, 'https://pve'), JSON.parse((await text(request)) || '{}')];
    // So that requests which were sent together are open together.
    await new Promise(setImmediate);
    open--;
    const isKnown = headers.authorization === `PVEAPIToken=${TOKEN_ID}=${SECRET}`;
    const fault = isKnown ? cluster.intercept(`${method} ${url.pathname}`) : [401, 'invalid token value!'];
    const [status, data] = Array.isArray(fault) ? fault : cluster.answer(method, url, body);
    if (process.env.BERTH_TEST_TRAFFIC) {
      const line = JSON.stringify({ method, url: request.url, body, status, data });
      appendFileSync(join(process.env.BERTH_TEST_TRAFFIC, 'proxmox.jsonl'), `${line}\n`);
    }
    if (fault === 'lose') request.socket.destroy();
    else if (status === 200) response.end(JSON.stringify({ data }));
    else response.writeHead(status, data).end('{"data":null}');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const PROXMOX_URL = `https://127.0.0.1:${server.address().port}`;
  return Object.assign(cluster, {
    env: { PROXMOX_URL, PROXMOX_TOKEN: `${TOKEN_ID}=${SECRET}`, PROXMOX_CA_FILE: own.certFile },
    close: () => server.close().closeAllConnections(),
  });
}
