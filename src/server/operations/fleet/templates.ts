// Saving and deleting the templates that hosts are started from.
import { templateFrom, type TemplateDocument } from '../../../core/fleet-file/template.ts';
import type { Template } from '../../../core/fleet/host-spec.ts';
import { Refusal } from '../../../core/ledger/refusal.ts';
import type { TemplateChange } from '../../../core/sources/templates.ts';
import { excerpt } from '../../../support/text.ts';
import type { Transaction } from '../../store/connection/session.ts';
import { record, type Author } from '../../store/journal/journal.ts';
import { lockPolicy } from '../../store/locks.ts';
import * as templates from '../../store/scheduling/templates.ts';
import type { Service } from '../service.ts';
import { checkStandardNames, ensureNames } from './mentioned-names.ts';

/** Every replica keeps them all in memory, and a placement may try each. */
const MAX_TEMPLATES = 1000;
const PASS_OVER_MS = 300_000;

export function templateNotFound(name: string): Refusal {
  return new Refusal(404, `No template is named ${excerpt(name)}.`, 'berth.template_not_found');
}

export async function saveTemplate(
  { database, mirror }: Service,
  author: Author,
  name: string,
  document: TemplateDocument,
  dryRun: boolean,
): Promise<Template> {
  const { template, mentions } = templateFrom(name, document);
  checkStandardNames(mentions, (await mirror.current()).vocabulary);
  await database.transaction(
    async (transaction) => {
      lockPolicy(transaction);
      const before = await templates.readTemplate(transaction, name);
      await ensureNames(transaction, author, mentions);
      await writeTemplates(transaction, author, [{ name, before, after: template }]);
      templates.setPassedOver(transaction, name, undefined);
    },
    { dryRun },
  );
  return template;
}

export function deleteTemplate(
  { database }: Service,
  author: Author,
  name: string,
  dryRun: boolean,
): Promise<Template> {
  return database.transaction(
    async (transaction) => {
      lockPolicy(transaction);
      const before = await templates.readTemplate(transaction, name);
      if (!before) throw templateNotFound(name);
      await writeTemplates(transaction, author, [{ name, before, after: undefined }]);
      return before;
    },
    { dryRun },
  );
}

/** The caller holds lockPolicy. */
export async function writeTemplates(
  transaction: Transaction,
  author: Author,
  changes: readonly TemplateChange[],
): Promise<void> {
  for (const { name, before, after } of changes) {
    if (after) templates.putTemplate(transaction, after);
    else templates.deleteTemplate(transaction, name);
    record(transaction, [{ kind: after ? 'template.saved' : 'template.deleted', author, before, after }]);
  }
  if ((await templates.countTemplates(transaction)) > MAX_TEMPLATES)
    throw new Refusal(409, `There are ${MAX_TEMPLATES} templates, which is the limit. Delete one first.`);
}

/** It takes no lock but the row's, since it comes after the steps' lock. A placement under way may still use the template. */
export async function passOver(transaction: Transaction, author: Author, name: string, reason: string): Promise<void> {
  const before = await templates.readTemplate(transaction, name);
  if (!before) return;
  const after = { ...before, passed_over: { until: new Date(Date.now() + PASS_OVER_MS).toISOString(), reason } };
  templates.setPassedOver(transaction, name, after.passed_over);
  record(transaction, [{ kind: 'template.saved', author, before, after }]);
}
