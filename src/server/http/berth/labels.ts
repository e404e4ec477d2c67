import type { LabelRequest } from '../../../client/requests.ts';
import type { Labelling, ProjectView } from '../../../client/views.ts';
import { criteriaFrom } from '../../../core/labels/criteria.ts';
import type { LabelChanges } from '../../../core/labels/labels.ts';
import { badField, inField, Refusal } from '../../../core/ledger/refusal.ts';
import { labelConsumers } from '../../operations/labels/label-consumers.ts';
import { changeHosts } from '../../operations/labels/label-hosts.ts';
import { getProjectLabels, labelProject } from '../../operations/labels/label-project.ts';
import { answer, route, type Call } from '../route.ts';

const PROJECT_ID = /^.{1,255}$/su;

export const labelRoutes = [
  route('GET /berth/v1/projects/{id}', 'berth:projects:show', async (call) => {
    const id = projectId(call);
    const body: ProjectView = { id, labels: await getProjectLabels(call.service, id) };
    return { body };
  }),

  route('PATCH /berth/v1/projects/{id}', 'berth:projects:update', async (call) => {
    const id = projectId(call);
    const { labels } = editIn<{ labels: LabelChanges }>(call);
    const body: ProjectView = { id, labels: await labelProject(call.service, call.author, id, labels, call.dryRun) };
    return answer(call, body);
  }),

  route('POST /berth/v1/labels', 'berth:labels', async (call) => {
    const request = editIn<LabelRequest>(call);
    checkIntent(call, request);
    const { kind, select, search, state, labels = {}, dry_run: dryRun = false } = request;
    const change = { criteria: inField(['select'], () => criteriaFrom(kind, select, search)), labels, dryRun };
    const outcome = await (kind === 'hosts'
      ? changeHosts(call.service, call.author, change, state)
      : labelConsumers(call.service, call.author, change));
    const body: Labelling = { dry_run: dryRun, ...outcome };
    return { body };
  }),
];

/** It refuses a query parameter that the route does not take. */
export function editIn<Edit>({ query, body }: Call): Edit {
  query();
  return body<Edit>();
}

function projectId({ param }: Call): string {
  if (!PROJECT_ID.test(param('id'))) throw new Refusal(400, "A project's id has at most 255 characters.");
  return param('id');
}

function checkIntent({ guard, caller }: Call, { kind, labels, state }: LabelRequest): void {
  if (!labels && !state) throw new Refusal(400, 'There is nothing to change. Give "labels", or "state" for hosts.');
  if (!state) return;
  if (kind !== 'hosts') throw badField(['state'], 'only hosts have a state.');
  guard.rules.authorize(caller, 'berth:hosts:update', undefined);
  if (state === 'provisioning') throw badField(['state'], 'provisioning can be set on only one host at a time.');
}
