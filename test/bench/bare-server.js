// Node's HTTP server with the least work that it could do: it sends stored answers, and commits a claim's rows with no
// check, lock, counter, journal or log. scenarios/ceilings.js forks it. Plain Express would be no ceiling, since Berth
// spares itself some of what that does.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { Client } from 'pg';

/** Berth's own indexes and foreign keys, on tables that Berth does not read. */
const TABLES = `
  CREATE TABLE bare_consumers (LIKE consumers INCLUDING ALL);
  CREATE TABLE bare_allocations (
    LIKE allocations INCLUDING ALL,
    FOREIGN KEY (consumer_uuid) REFERENCES bare_consumers,
    FOREIGN KEY (provider_uuid, resource_class) REFERENCES inventories);
  SET enable_seqscan = off`;

const INSERT = `
  WITH created AS (
    INSERT INTO bare_consumers (uuid, project_id, user_id, generation)
    SELECT *, 1 FROM json_to_recordset($1) AS given (uuid uuid, project_id text, user_id text))
  INSERT INTO bare_allocations SELECT * FROM json_populate_recordset(NULL::bare_allocations, $2)`;

const [{ stored, databaseUrl }] = await once(process, 'message');
const answers = new Map(Object.entries(stored).map(([path, text]) => [path, Buffer.from(text)]));
const database = new Client(databaseUrl);
await database.connect();
await database.query(TABLES);

/** Those that are being committed, and then those that have arrived since. */
const claims = [];

async function commitAll() {
  while (claims.length > 0) {
    const count = claims.length;
    const [consumers, allocations] = [[], []];
    for (const { uuid, body } of claims) {
      consumers.push({ uuid, project_id: body.project_id, user_id: body.user_id });
      for (const [provider, { resources }] of Object.entries(body.allocations))
        for (const [name, amount] of Object.entries(resources))
          allocations.push({ consumer_uuid: uuid, provider_uuid: provider, resource_class: name, amount });
    }
    const values = [JSON.stringify(consumers), JSON.stringify(allocations)];
    await database.query({ name: 'insert', text: INSERT, values });
    const committed = claims.splice(0, count);
    // After the next statement has gone, so that PostgreSQL works meanwhile.
    setImmediate(() => committed.forEach(({ response }) => response.writeHead(204).end()));
  }
}

const server = createServer((request, response) => {
  if (request.method === 'GET') return response.end(answers.get(request.url));
  const chunks = [];
  return request
    .on('data', (chunk) => chunks.push(chunk))
    .on('end', () => {
      const uuid = request.url.split('/').at(-1);
      if (claims.push({ uuid, body: JSON.parse(Buffer.concat(chunks)), response }) === 1) void commitAll();
    });
}).listen(0, '127.0.0.1', () => process.send(server.address().port));
