// Saving and deleting the templates that hosts are started from.
import { templateFrom, type TemplateDocument } from '../../../core/fleet-file/template.ts';
import type { Template } from '../../../core/fleet/host-spec.ts';
import { Refusal } from '../../../core/ledger/refusal.ts';
import { excerpt } from '../../../support/text.ts';
import { record, type Author } from '../../store/journal/journal.ts';
import { lockPolicy } from '../../store/locks.ts';
import * as templates from '../../store/scheduling/templates.ts';
import type { Service } from '../service.ts';
import { checkStandardNames, ensureNames } from './mentioned-names.ts';

/** Every replica keeps them all in memory, and a placement may try each. */
const MAX_TEMPLATES = 1000;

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
      if (!before && (await templates.countTemplates(transaction)) >= MAX_TEMPLATES) {
        throw new Refusal(409, `There are ${MAX_TEMPLATES} templates, which is the limit. Delete one first.`);
      }
      await ensureNames(transaction, author, mentions);
      templates.putTemplate(transaction, template);
      record(transaction, [{ kind: 'template.saved', author, before, after: template }]);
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
      templates.deleteTemplate(transaction, name);
      record(transaction, [{ kind: 'template.deleted', author, before }]);
      return before;
    },
    { dryRun },
  );
}
