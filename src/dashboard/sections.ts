// The dashboard's views, and the access rule that opens each.
import type { FunctionComponent } from 'preact';
import type { AccessRule } from '../api/operations.ts';
import type { Params } from './address.ts';
import { AuditPage } from './audit/audit-page.tsx';
import { Audits } from './audit/audits.tsx';
import { ConsumerPage } from './consumers/consumer-page.tsx';
import { Consumers } from './consumers/consumers.tsx';
import { Fit } from './fit/fit.tsx';
import { HostPage } from './hosts/host-page.tsx';
import { Hosts } from './hosts/hosts.tsx';
import { Maintenance } from './maintenance/maintenance.tsx';
import { PlanPage } from './maintenance/plan-page.tsx';
import { Overview } from './overview/overview.tsx';
import type { IconName } from './parts/icons.tsx';
import { ProjectPage } from './projects/project-page.tsx';
import { Projects } from './projects/projects.tsx';
import { Rules } from './rules/rules.tsx';
import { Sources } from './sources/sources.tsx';

export interface Section {
  readonly path: string;
  readonly title: string;
  readonly icon: IconName;
  readonly rule: AccessRule;
  readonly View: FunctionComponent<{ params: Params }>;
  readonly ItemView?: FunctionComponent<{ id: string }>;
}

export const SECTIONS: readonly Section[] = [
  { path: '', title: 'Overview', icon: 'tiles', rule: 'berth:usage', View: Overview },
  { path: 'hosts', title: 'Hosts', icon: 'servers', rule: 'berth:hosts:list', View: Hosts, ItemView: HostPage },
  {
    path: 'consumers',
    title: 'Consumers',
    icon: 'box',
    rule: 'berth:consumers:list',
    View: Consumers,
    ItemView: ConsumerPage,
  },
  {
    path: 'projects',
    title: 'Projects',
    icon: 'folder',
    rule: 'berth:projects:list',
    View: Projects,
    ItemView: ProjectPage,
  },
  { path: 'fit', title: 'Will it fit?', icon: 'funnel', rule: 'berth:explain', View: Fit },
  {
    path: 'maintenance',
    title: 'Maintenance',
    icon: 'moves',
    rule: 'berth:plans:list',
    View: Maintenance,
    ItemView: PlanPage,
  },
  { path: 'rules', title: 'Rules', icon: 'list', rule: 'berth:policy:show', View: Rules },
  { path: 'sources', title: 'Sources', icon: 'sync', rule: 'berth:sources:list', View: Sources },
  { path: 'audit', title: 'Audit', icon: 'shield', rule: 'berth:audits:list', View: Audits, ItemView: AuditPage },
];
