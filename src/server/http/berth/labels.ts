import type * as api from '../../../api/schemas.ts';
import { criteriaFrom } from '../../../core/labels/criteria.ts';
import { badField, inField, Refusal } from '../../../core/ledger/refusal.ts';
import { labelConsumers } from '../../operations/labels/label-consumers.ts';
import { changeHosts } from '../../operations/labels/label-hosts.ts';
import { listProjects } from '../../operations/labels/list-projects.ts';
import { changeProject, getProject, listQuotas } from '../../operations/labels/projects.ts';
import type { Caller } from '../auth/caller.ts';
import type { Guard } from '../auth/guard.ts';
import { markDryRun, operation } from './operation.ts';
import { pageOf } from './paging.ts';

const PROJECT_ID = /^.{1,255}$/su;

export const labelRoutes = [
  operation('listProjects', async ({ service, guard, caller, query: { project_id: asked, marker, limit } }) => {
    const only = guard.rules.confine(caller, 'berth:projects:list', asked);
    const { items, next } = pageOf(
      await listProjects(service, { only, after: marker }, limit + 1),
      limit,
      ({ id }) => id,
    );
    return { projects: items, next };
  }),

  operation('getProject', ({ service, path: { id } }) => getProject(service, checkedProjectId(id))),

  operation('labelProject', async ({ service, guard, caller, author, path: { id }, body, dryRun }) => {
    if ('limits' in body || 'limits_per_host' in body) guard.rules.authorize(caller, 'berth:quotas:update', undefined);
    return markDryRun(dryRun, await changeProject(service, author, checkedProjectId(id), body, dryRun));
  }),

  operation('listQuotas', async ({ service, query: { marker, limit } }) => {
    const { items, next } = pageOf(await listQuotas(service, marker, limit + 1), limit, ({ id }) => id);
    return { projects: items, next };
  }),

  operation('label', async ({ service, guard, caller, author, body }) => {
    checkIntent(guard, caller, body);
    const { kind, labels = {}, dry_run: dryRun = false } = body;
    const change = { criteria: inField(['select'], () => criteriaFrom(kind, body)), labels, dryRun };
    const outcome = await (kind === 'hosts'
      ? changeHosts(service, author, change, body)
      : labelConsumers(service, author, change));
    return { dry_run: dryRun, ...outcome };
  }),
];

function checkedProjectId(id: string): string {
  if (!PROJECT_ID.test(id)) throw new Refusal(400, "A project's id has at most 255 characters.");
  return id;
}

function checkIntent(guard: Guard, caller: Caller, { kind, labels, state, over_capacity }: api.LabelRequest): void {
  if (over_capacity && kind !== 'hosts') throw badField(['over_capacity'], 'only hosts have a capacity.');
  if (!labels && !state) throw new Refusal(400, 'There is nothing to change. Give "labels", or "state" for hosts.');
  if (!state) return;
  if (kind !== 'hosts') throw badField(['state'], 'only hosts have a state.');
  guard.rules.authorize(caller, 'berth:hosts:update', undefined);
  if (state === 'provisioning') throw badField(['state'], 'provisioning can be set on only one host at a time.');
}
