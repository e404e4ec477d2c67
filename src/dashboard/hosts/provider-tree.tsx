import type { VNode } from 'preact';
import type { Provider } from '../../api/schemas.ts';
import { groupBy } from '../../support/collections.ts';
import { amount, byClass, classTitle, count } from '../format.ts';
import { Panel } from '../parts/layout.tsx';
import { Meter } from '../parts/meter.tsx';
import { HostChips, Text } from '../parts/text.tsx';

type Families = ReadonlyMap<string | null, readonly Provider[]>;

export function ProviderTree({ providers }: { providers: readonly Provider[] }): VNode {
  return (
    <Panel title="Tree" actions={<small>{count(providers.length, 'provider')}</small>}>
      <div class="tree padded">
        <Children of={null} families={groupBy(providers, ({ parent_uuid }) => parent_uuid)} />
      </div>
    </Panel>
  );
}

function Children({ of, families }: { of: string | null; families: Families }): VNode | null {
  const children = families.get(of);
  if (!children) return null;
  return (
    <ul>
      {children.map((provider) => (
        <li key={provider.uuid}>
          <Provider {...provider} />
          <Children of={provider.uuid} families={families} />
        </li>
      ))}
    </ul>
  );
}

function Provider({ uuid, name, traits, inventories }: Provider): VNode {
  return (
    <div class="provider">
      <div>
        <b title={uuid}>
          <Text>{name}</Text>
        </b>
        <HostChips of="@trait" values={traits} />
      </div>
      <div class="inventories">
        {byClass(inventories).map(([resourceClass, inventory]) => (
          <div key={resourceClass}>
            {classTitle(resourceClass)} <small>{describeCapacity(resourceClass, inventory)}</small>
            <Meter resourceClass={resourceClass} figures={inventory} />
          </div>
        ))}
      </div>
    </div>
  );
}

/** Why the capacity is not simply the total. */
function describeCapacity(
  resourceClass: string,
  { reserved, allocation_ratio: ratio }: Provider['inventories'][string],
): string {
  return [reserved > 0 && `${amount(resourceClass, reserved)} reserved`, ratio !== 1 && `ratio ${ratio}`]
    .filter(Boolean)
    .join(', ');
}
