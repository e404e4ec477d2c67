// Stands in for the real machines. The executor's command sends each step here, and waits for it to be carried out.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

const SEND_STEP = `
  const [url, body] = [process.argv[1], fs.readFileSync(0)];
  http.request(url, { method: "POST" }, (answer) => process.exit(answer.statusCode === 200 ? 0 : 1)).end(body);`;

/** `beforeMove` gets each step while it has its hosts, and a promise of the end of its command. */
export async function startMachines(beforeMove) {
  const machines = { hostOf: new Map(), stepIds: [], faults: [] };
  const busy = new Set();
  const carryOut = async (step, gone) => {
    const hosts = new Set(step.consumers.flatMap(({ from, to }) => [from.name, to.name]));
    for (const host of hosts) if (busy.has(host)) throw new Error(`Two steps touch ${host} at once.`);
    hosts.forEach((host) => busy.add(host));
    machines.stepIds.push(step.id);
    await beforeMove(step, gone).finally(() => hosts.forEach((host) => busy.delete(host)));
    for (const { uuid, to } of step.consumers) machines.hostOf.set(uuid, to.name);
  };
  const server = createServer(async (request, response) => {
    await carryOut(await json(request), once(response, 'close')).catch((error) => {
      machines.faults.push(error.message);
      response.statusCode = 500;
    });
    response.end();
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  machines.command = `'${process.execPath}' -e '${SEND_STEP}' http://127.0.0.1:${server.address().port}`;
  return machines;
}
