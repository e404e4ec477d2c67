// The shapes of another Placement's answers. What passes here fits Berth's columns.
import { Ajv, type ValidateFunction } from 'ajv';
import type { InventorySpec } from '../../core/ledger/inventory.ts';

type Amounts = Record<string, number>;
export type Allocations = Record<string, { resources: Amounts }>;

export interface ListedProvider {
  readonly uuid: string;
  readonly name: string;
  readonly generation: number;
  readonly parent_provider_uuid: string | null;
}

interface ConsumerAnswer {
  readonly allocations: Allocations;
  /** These are absent if the consumer holds nothing. */
  readonly project_id?: string;
  readonly user_id?: string;
  readonly consumer_generation?: number;
  readonly consumer_type?: string | null;
}

const ajv = new Ajv({ strict: false });

const object = (properties: object): object => ({ type: 'object', properties, required: Object.keys(properties) });
const listOf = (items: object): object => ({ type: 'array', items });
const mapOf = (values: object): object => ({ type: 'object', additionalProperties: values });
const integerFrom = (minimum: number): object => ({ type: 'integer', minimum, maximum: 2 ** 31 - 1 });
const answer = <Body>(properties: Record<keyof Body, object>): ValidateFunction<Body> =>
  ajv.compile<Body>(object(properties));

// PostgreSQL stores neither a NUL nor a lone surrogate.
const TEXT = { type: 'string', pattern: '^[^\\0\\p{Cs}]*$' };
const OPTIONAL_TEXT = { ...TEXT, nullable: true };
const COUNT = { type: 'integer', minimum: 0, maximum: Number.MAX_SAFE_INTEGER };
const ALLOCATIONS = mapOf(object({ resources: mapOf(integerFrom(1)) }));
const OWNER = { project_id: TEXT, user_id: TEXT, consumer_generation: COUNT };
const INVENTORY = object({
  total: integerFrom(1),
  reserved: integerFrom(0),
  min_unit: integerFrom(1),
  max_unit: integerFrom(1),
  step_size: integerFrom(1),
  allocation_ratio: { type: 'number' },
});

export const ANSWERS = {
  versions: answer<{ versions: [{ max_version: string }] }>({
    versions: { ...listOf(object({ max_version: { type: 'string', pattern: '^1\\.\\d{1,4}$' } })), minItems: 1 },
  }),
  classes: answer<{ resource_classes: { name: string }[] }>({ resource_classes: listOf(object({ name: TEXT })) }),
  traits: answer<{ traits: string[] }>({ traits: listOf(TEXT) }),
  providers: answer<{ resource_providers: ListedProvider[] }>({
    resource_providers: listOf(
      object({ uuid: TEXT, name: TEXT, generation: COUNT, parent_provider_uuid: OPTIONAL_TEXT }),
    ),
  }),
  inventories: answer<{ inventories: Record<string, InventorySpec> }>({ inventories: mapOf(INVENTORY) }),
  aggregates: answer<{ aggregates: string[] }>({ aggregates: listOf(TEXT) }),
  usages: answer<{ usages: Amounts }>({ usages: mapOf(COUNT) }),
  allocations: answer<{ allocations: Allocations }>({ allocations: ALLOCATIONS }),
  consumer: ajv.compile<ConsumerAnswer>({
    type: 'object',
    properties: { allocations: ALLOCATIONS, consumer_type: OPTIONAL_TEXT, ...OWNER },
    required: ['allocations'],
    anyOf: [{ required: Object.keys(OWNER) }, { properties: { allocations: { maxProperties: 0 } } }],
  }),
};
