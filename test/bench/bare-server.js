// Node's HTTP server with no work to do: it sends stored answers, and parses a claim without looking at it.
// scenarios/ceilings.js forks it. Plain Express would be no ceiling, since Berth spares itself some of what that does.
import { createServer } from 'node:http';

process.once('message', (stored) => {
  const answers = new Map(Object.entries(stored).map(([path, text]) => [path, Buffer.from(text)]));
  const server = createServer((request, response) => {
    if (request.method === 'GET') return response.end(answers.get(request.url));
    const chunks = [];
    return request
      .on('data', (chunk) => chunks.push(chunk))
      .on('end', () => response.writeHead(JSON.parse(Buffer.concat(chunks)) ? 204 : 400).end());
  }).listen(0, '127.0.0.1', () => process.send(server.address().port));
});
