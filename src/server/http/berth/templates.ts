import type { TemplateView } from '../../../client/views.ts';
import type { TemplateDocument } from '../../../core/fleet-file/template.ts';
import type { Fleet } from '../../../core/fleet/fleet.ts';
import type { Template } from '../../../core/fleet/host-spec.ts';
import { groupBy } from '../../../support/collections.ts';
import { compareText } from '../../../support/text.ts';
import { deleteTemplate, saveTemplate, templateNotFound } from '../../operations/fleet/templates.ts';
import { descriptionOf, type Schema } from '../description.ts';
import { answer, route } from '../route.ts';
import { checkFields } from '../validation.ts';
import { limitOf, pageOf } from './paging.ts';

const NAMED = descriptionOf('berth/fleet.yaml').expand({
  type: 'object',
  properties: { name: { $ref: '#/schemas/TemplateName' } },
}) as Schema;

export const templateRoutes = [
  route('GET /berth/v1/templates', 'berth:templates:list', async (call) => {
    const query = call.query();
    const marker = query.last('marker') ?? '';
    const fleet = await call.service.mirror.current();
    const later = fleet.templates.filter(({ name }) => name > marker).toSorted((a, b) => compareText(a.name, b.name));
    const { items, next } = pageOf(later, limitOf(query), ({ name }) => name);
    return { body: { templates: items.map(viewerFor(fleet)), next } };
  }),

  route('GET /berth/v1/templates/{name}', 'berth:templates:show', async ({ service, param }) => {
    const fleet = await service.mirror.current();
    const template = fleet.templates.find(({ name }) => name === param('name'));
    if (!template) throw templateNotFound(param('name'));
    return { body: viewerFor(fleet)(template) };
  }),

  route('PUT /berth/v1/templates/{name}', 'berth:templates:update', async (call) => {
    const { service, author, param, body, dryRun } = call;
    checkFields(NAMED, { name: param('name') });
    const template = await saveTemplate(service, author, param('name'), body<TemplateDocument>(), dryRun);
    return answer(call, viewerFor(await service.mirror.current())(template));
  }),

  route('DELETE /berth/v1/templates/{name}', 'berth:templates:delete', async (call) => {
    const template = await deleteTemplate(call.service, call.author, call.param('name'), call.dryRun);
    return answer(call, viewerFor(await call.service.mirror.current())(template));
  }),
];

function viewerFor(fleet: Fleet): (template: Template) => TemplateView {
  const started = groupBy(fleet.trees.values(), ({ root }) => root.template);
  return (template) => ({ ...template, hosts: started.get(template.name)?.length ?? 0 });
}
