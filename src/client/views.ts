// The shapes of Berth's answers that no pure module defines already. openapi/berth.yaml describes them all.
import type { Figures } from '../model/capacity.ts';
import type { Inventory } from '../model/inventory.ts';

export interface Named {
  readonly uuid: string;
  readonly name: string;
}

export interface HostView extends Named {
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
  /** By provider UUID. */
  readonly allocations: Readonly<Record<string, { name: string; resources: Readonly<Record<string, number>> }>>;
}

export interface EventView {
  readonly id: number;
  readonly at: string;
  readonly kind: string;
  readonly actor: string;
  readonly request_id: string | null;
  readonly consumer: string | null;
  /** The name is null once the provider is deleted. */
  readonly providers: readonly { uuid: string; name: string | null }[];
  readonly before: unknown;
  readonly after: unknown;
}
