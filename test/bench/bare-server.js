// Express with no work to do: it sends stored answers, and parses a claim without looking at it. scenarios/ceilings.js forks it.
import express from 'express';

process.once('message', (stored) => {
  const answers = new Map(Object.entries(stored).map(([path, text]) => [path, Buffer.from(text)]));
  const server = express()
    .disable('etag')
    .put('/allocations/:uuid', express.json(), (_request, response) => response.status(204).end())
    .use((request, response) => response.type('json').end(answers.get(request.url)))
    .listen(0, '127.0.0.1', () => process.send(server.address().port));
});
