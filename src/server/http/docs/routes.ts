// The API's description: as a page for people, and as documents for code generators.
import { Refusal } from '../../../core/ledger/refusal.ts';
import { entryOf } from '../../../support/collections.ts';
import type { Schema } from '../../../support/openapi.ts';
import { route } from '../route.ts';
import { DOCS_POLICY, docsPage } from './page.ts';
import { selfContained } from './self-contained.ts';

const NAMES = ['placement', 'berth', 'monitoring'];

let page: Buffer | undefined;
const documents = new Map<string, Schema>();

export const docsRoutes = [
  route('GET /docs', null, ({ prefix }) => {
    page ??= Buffer.from(docsPage(NAMES, prefix));
    return Promise.resolve({
      chunks: [page],
      headers: { 'content-type': 'text/html; charset=utf-8', 'content-security-policy': DOCS_POLICY },
    });
  }),

  route('GET /docs/{file}', null, ({ param, prefix }) => {
    const name = NAMES.find((each) => `${each}.json` === param('file'));
    if (!name) throw new Refusal(404, `The documents are ${NAMES.map((each) => `${each}.json`).join(', ')}.`);
    const document = entryOf(documents, name, () => selfContained(`${name}.yaml`));
    return Promise.resolve({ body: { ...document, servers: [{ url: prefix || '/' }] } });
  }),
];
