import type * as api from '../../../api/schemas.ts';
import type { Fleet } from '../../../core/fleet/fleet.ts';
import { passedOverAt, type Template } from '../../../core/fleet/host-spec.ts';
import { groupBy } from '../../../support/collections.ts';
import { compareText } from '../../../support/text.ts';
import { deleteTemplate, saveTemplate, templateNotFound } from '../../operations/fleet/templates.ts';
import { descriptionOf, type Schema } from '../../../support/openapi.ts';
import { checkFields } from '../validation.ts';
import { markDryRun, operation } from './operation.ts';
import { pageOf } from './paging.ts';

const NAMED = descriptionOf('berth/fleet.yaml').expand({
  type: 'object',
  properties: { name: { $ref: '#/schemas/TemplateName' } },
}) as Schema;

/** Of a template or a source. */
export function checkName(path: { readonly name: string }): void {
  checkFields(NAMED, path);
}

export const templateRoutes = [
  operation('listTemplates', async ({ service, query: { marker = '', limit } }) => {
    const fleet = await service.mirror.current();
    const later = fleet.templates.filter(({ name }) => name > marker).toSorted((a, b) => compareText(a.name, b.name));
    const { items, next } = pageOf(later, limit, ({ name }) => name);
    return { templates: items.map(viewerFor(fleet)), next };
  }),

  operation('getTemplate', async ({ service, path }) => {
    const fleet = await service.mirror.current();
    const template = fleet.templates.find(({ name }) => name === path.name);
    if (!template) throw templateNotFound(path.name);
    return viewerFor(fleet)(template);
  }),

  operation('saveTemplate', async ({ service, author, path, body, dryRun }) => {
    checkName(path);
    const template = await saveTemplate(service, author, path.name, body, dryRun);
    return markDryRun(dryRun, viewerFor(await service.mirror.current())(template));
  }),

  operation('deleteTemplate', async ({ service, author, path, dryRun }) => {
    const template = await deleteTemplate(service, author, path.name, dryRun);
    return markDryRun(dryRun, viewerFor(await service.mirror.current())(template));
  }),
];

function viewerFor(fleet: Fleet): (template: Template) => api.TemplateAnswer {
  const started = groupBy(fleet.trees.values(), ({ root }) => root.template);
  return (template) => ({
    ...template,
    passed_over: passedOverAt(Date.now(), template),
    hosts: started.get(template.name)?.length ?? 0,
  });
}
