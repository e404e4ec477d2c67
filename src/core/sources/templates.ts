// What a source's view makes of templates. A label says whose each is, and goes on to its hosts and their steps.
import { isDeepStrictEqual } from 'node:util';
import { labelIn, SOURCE_LABEL } from '../../support/labels.ts';
import type { Mentions } from '../fleet-file/mentions.ts';
import { templateFrom, type TemplateDocument } from '../fleet-file/template.ts';
import type { Fleet } from '../fleet/fleet.ts';
import type { Template } from '../fleet/host-spec.ts';
import { badField, inField } from '../ledger/refusal.ts';
import type { Sync, View } from './view.ts';

export interface Offered {
  readonly template: Template;
  readonly mentions: Mentions;
}

export interface TemplateChange {
  readonly name: string;
  readonly before: Template | undefined;
  readonly after: Template | undefined;
}

export function offeredBy(source: string, documents: readonly TemplateDocument[]): Offered[] {
  const names = new Set<string>();
  return documents.map(({ name, ...document }, index) => {
    const field = ['templates', index];
    if (name === undefined || names.has(name)) throw badField(field, 'each template needs a name of its own.');
    names.add(name);
    const labels = { ...document.labels, [SOURCE_LABEL]: source };
    return inField(field, () => templateFrom(name, { ...document, labels }));
  });
}

/** One that is no longer offered stays for as long as it has hosts, so that those keep their cost, but starts no more. */
export function decideTemplates(fleet: Fleet, { templates, incomplete }: View, sync: Sync): TemplateChange[] {
  const isOwn = ({ labels = {} }: Template): boolean => labelIn(labels, SOURCE_LABEL) === sync.name;
  const stored = new Map(
    fleet.templates.map((each): [string, Template] => [each.name, { ...each, passed_over: undefined }]),
  );
  const changes = templates.flatMap(({ template: after }): TemplateChange[] => {
    const { name } = after;
    const before = stored.get(name);
    stored.delete(name);
    if (!before || isOwn(before)) return [{ name, before, after }];
    sync.notes.add(`The template ${name} is not this source's, so it stays as it is.`);
    return [];
  });
  const dropped = incomplete.length > 0 ? [] : [...stored.values()].filter(isOwn);
  const inUse = new Set(dropped.length > 0 ? Array.from(fleet.trees.values(), ({ root }) => root.template) : []);
  for (const before of dropped)
    changes.push({
      name: before.name,
      before,
      after: inUse.has(before.name) ? { ...before, max_hosts: 0 } : undefined,
    });
  return changes.filter((change) => fieldsChangedBy(change).length > 0);
}

export function templateLine(change: TemplateChange): string {
  const { name, before, after } = change;
  if (!after) return `- template ${name}`;
  const shown = before ? fieldsChangedBy(change) : (['inventories', 'cost', 'max_hosts'] as const);
  const fields = shown.map((key) => `${key} ${JSON.stringify(after[key] ?? null)}`);
  return `${before ? '' : '+ '}template ${name}: ${fields.join(', ')}`;
}

/** As they would be stored, which drops what is undefined. */
function fieldsChangedBy({ before, after }: TemplateChange): (keyof Template)[] {
  const [from, to] = [before, after].map((each) => JSON.parse(JSON.stringify(each ?? {})) as Partial<Template>);
  return (Object.keys({ ...from, ...to }) as (keyof Template)[]).filter(
    (key) => !isDeepStrictEqual(from![key], to![key]),
  );
}
