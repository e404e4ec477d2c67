// The shapes of Berth's answers that no pure module defines already. openapi/ describes them all.
import type { Figures } from '../core/fleet/capacity.ts';
import type { Template } from '../core/fleet/host-spec.ts';
import type { Labels } from '../core/labels/labels.ts';
import type { RequestDocument } from '../core/ledger/consumer.ts';
import type { Inventory } from '../core/ledger/inventory.ts';
import type { HostFields } from '../core/ledger/provider.ts';

export interface Named {
  readonly uuid: string;
  readonly name: string;
}

export interface Page {
  readonly next: string | null;
  /** How many match on all pages, if `count` was asked for. */
  readonly total?: number;
}

export interface HostView extends Named, HostFields {
  /** Those of any of its providers. */
  readonly aggregates: readonly string[];
  readonly provider_count: number;
  readonly resources: Readonly<Record<string, Figures>>;
}

export interface ProviderView extends Named {
  readonly parent_uuid: string | null;
  readonly generation: number;
  readonly inventories: Readonly<Record<string, Inventory & Figures>>;
  readonly traits: readonly string[];
  readonly aggregates: readonly string[];
}

export interface HostDetail extends HostView {
  /** Each is followed by its descendants. */
  readonly providers: readonly ProviderView[];
}

export interface ConsumerView {
  readonly uuid: string;
  readonly project_id: string;
  readonly user_id: string;
  readonly consumer_type: string | null;
  readonly generation: number;
  readonly created_at: string;
  readonly updated_at: string;
  readonly hosts: readonly Named[];
  readonly labels: Labels;
  /** Null unless Berth placed it. */
  readonly request: RequestDocument | null;
  /** By provider UUID. */
  readonly allocations: Readonly<Record<string, { name: string; resources: Readonly<Record<string, number>> }>>;
}

export interface EventView {
  readonly id: number;
  readonly at: string;
  readonly kind: string;
  readonly actor: string;
  readonly request_id: string | null;
  readonly cause: string | null;
  readonly consumer: string | null;
  /** The name is null once the provider is deleted. */
  readonly providers: readonly { uuid: string; name: string | null }[];
  readonly before: unknown;
  readonly after: unknown;
}

export interface ProjectView {
  readonly id: string;
  readonly labels: Labels;
}

export interface Labelling {
  readonly dry_run: boolean;
  readonly matched: number;
  /** Those that differ afterwards. A consumer's name is its UUID. */
  readonly changed: readonly (Named & { readonly labels: Labels })[];
}

export interface Applied {
  readonly dry_run: boolean;
  readonly hosts: readonly (Named & {
    readonly outcome: 'created' | 'changed' | 'identical' | 'removed';
    readonly changes: readonly string[];
  })[];
}

export interface TemplateView extends Template {
  /** How many hosts started from it exist now. */
  readonly hosts: number;
}
