// Checks a template as a fleet file is checked, and puts it in the form that `hostFrom` reads.
import type { TemplateChild } from '../../api/schemas.ts';
import { unique } from '../../support/collections.ts';
import type { FieldPath } from '../../support/field-path.ts';
import { normalUuid } from '../../support/uuid.ts';
import type { ProviderSpec, Template } from '../fleet/host-spec.ts';
import { badField, inField } from '../ledger/refusal.ts';
import { checkInventories } from './checks.ts';
import { declareHost } from './declare.ts';
import { mentionsIn, type Mentions } from './mentions.ts';
import { changesOf, mergeForPerson } from './merge.ts';
import { expandName, HOST_MARK } from './name-patterns.ts';

/** A placement builds the whole host to try it. */
const MAX_TEMPLATE_PROVIDERS = 1000;

export type TemplateDocument = Partial<Template> & Pick<Template, 'max_hosts'>;

export function templateFrom(name: string, document: TemplateDocument): { template: Template; mentions: Mentions } {
  const { max_hosts, cost = 1, start_timeout_seconds = 900, labels } = document;
  if (document.name !== undefined && document.name !== name) {
    throw badField(['name'], `it is ${document.name}, but the path names ${name}.`);
  }
  const sample = declareHost(`${name}-xxxxxxxx`, [{ entry: document, field: [] }]);
  if (sample.length > MAX_TEMPLATE_PROVIDERS) {
    throw badField(
      ['children'],
      `a host would have ${sample.length} providers, and the limit is ${MAX_TEMPLATE_PROVIDERS}.`,
    );
  }
  changesOf(sample, new Map(), {
    uuidFor: () => '',
    merge: (base, declared) => mergeForPerson(base, declared, ''),
  }).forEach(checkInventories);
  const template = { name, max_hosts, cost, start_timeout_seconds, labels, ...writtenOut(document, []) };
  return { template, mentions: mentionsIn([sample]) };
}

function writtenOut({ inventories, traits, aggregates, children }: ProviderSpec, field: FieldPath): ProviderSpec {
  return {
    inventories,
    traits: traits && unique(traits),
    aggregates: aggregates && unique(aggregates.map((uuid) => normalUuid(uuid))),
    children: children?.flatMap((child, index) => childrenFrom(child, [...field, 'children', index])),
  };
}

function childrenFrom(child: TemplateChild, field: FieldPath): TemplateChild[] {
  const nameField = [...field, 'name'];
  // The stored name has no escapes, so a literal bracket in it would be read as a range when it is saved again.
  if (child.name.includes('\\')) throw badField(nameField, 'in a template, a name cannot hold a backslash.');
  if (!child.name.includes(HOST_MARK)) {
    throw badField(nameField, `it must hold ${HOST_MARK}, so that each host's child has a name of its own.`);
  }
  const spec = writtenOut(child, field);
  return inField(nameField, () => expandName(child.name, HOST_MARK)).map((name) => ({ name, ...spec }));
}
