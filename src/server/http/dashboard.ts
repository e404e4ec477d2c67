// Serves the dashboard. The page is public because it holds nothing: all its data comes through the API.
import { readFile } from 'node:fs/promises';
import type { AuthMode } from '../../api/schemas.ts';
import { packageUrl } from '../../support/package-files.ts';
import { routeNotFound } from './errors.ts';
import { route, type Reply } from './route.ts';

const FILE_TYPES = new Map([
  ['app.js', 'text/javascript'],
  ['app.css', 'text/css'],
  ['icon.svg', 'image/svg+xml'],
]);

const POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "img-src 'self'",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  "require-trusted-types-for 'script'",
].join('; ');

export const dashboardRoutes = [
  route('GET /ui', null, ({ guard }) => Promise.resolve(reply('text/html', page('ui/', guard.mode)))),

  route('GET /ui/', null, ({ guard }) => Promise.resolve(reply('text/html', page('', guard.mode)))),

  route('GET /ui/{file}', null, async ({ param }) => {
    const type = FILE_TYPES.get(param('file'));
    if (!type) throw routeNotFound();
    return reply(type, await readFile(packageUrl(`dist/dashboard/${param('file')}`)));
  }),
];

function reply(type: string, content: Buffer): Reply {
  return {
    chunks: [content],
    headers: {
      'content-type': `${type}; charset=utf-8`,
      'content-security-policy': POLICY,
      'x-content-type-options': 'nosniff',
      'x-frame-options': 'DENY',
      'referrer-policy': 'no-referrer',
    },
  };
}

/** `folder` leads from the page to its files. Being relative, it holds under any prefix or proxy. */
function page(folder: string, auth: AuthMode): Buffer {
  return Buffer.from(`<!doctype html>
<html lang="en" data-auth="${auth}">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>Berth</title>
<link rel="icon" href="${folder}icon.svg">
<link rel="stylesheet" href="${folder}app.css">
<script type="module" src="${folder}app.js"></script>
<noscript>Berth's dashboard needs JavaScript.</noscript>
<div id="app"></div>
</html>
`);
}
