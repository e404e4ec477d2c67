// A host as an operator declares it, in a fleet file or a template.
import type { TemplateAnswer, TemplateChild } from '../../api/schemas.ts';
import { NO_LABELS } from '../labels/labels.ts';
import { inventorySpec, withUsed, type InventorySpec } from '../ledger/inventory.ts';
import { PLAIN_HOST, type Provider } from '../ledger/provider.ts';

/** A bare number is the total. */
export type InventoryDeclaration = number | (Partial<InventorySpec> & { readonly total: number });

export type ProviderSpec = Omit<TemplateChild, 'name'>;

/** A host that could be started. */
export type Template = Omit<TemplateAnswer, 'hosts' | 'dry_run'>;

export function passedOverAt(nowMs: number, { passed_over: passed }: Template): Template['passed_over'] {
  return passed && Date.parse(passed.until) > nowMs ? passed : undefined;
}

export function specOf(declared: InventoryDeclaration): InventorySpec {
  return inventorySpec(typeof declared === 'number' ? { total: declared } : declared);
}

/** `{host}` stands for the host's name. */
export function childName({ name }: TemplateChild, hostName: string): string {
  return name.replaceAll('{host}', () => hostName);
}

/** A host that does not exist yet, parents first. It is named after its template and the start of its UUID. */
export function hostFrom(template: Template, newUuid: () => string): Provider[] {
  const rootUuid = newUuid();
  const hostName = `${template.name}-${rootUuid.slice(0, 8)}`;
  const providersOf = (spec: ProviderSpec, uuid: string, name: string, parentUuid: string | null): Provider[] => [
    {
      ...(parentUuid
        ? PLAIN_HOST
        : { ...PLAIN_HOST, state: 'provisioning', labels: template.labels ?? NO_LABELS, template: template.name }),
      uuid,
      name,
      parentUuid,
      generation: 0,
      updatedAtMs: 0,
      inventories: new Map(
        Object.entries(spec.inventories ?? {}).map(([key, each]) => [key, withUsed(specOf(each), 0)]),
      ),
      traits: new Set(spec.traits),
      aggregates: new Set(spec.aggregates),
    },
    ...(spec.children ?? []).flatMap((child) => providersOf(child, newUuid(), childName(child, hostName), uuid)),
  ];
  return providersOf(template, rootUuid, hostName, null);
}
