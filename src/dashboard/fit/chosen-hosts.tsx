import type { VNode } from 'preact';
import type { Placed } from '../../api/schemas.ts';
import { groupBy, unique } from '../../support/collections.ts';
import { number } from '../format.ts';
import { Panel } from '../parts/layout.tsx';
import { Table, type Column } from '../parts/table.tsx';
import { HostLink, HostLinks, Text } from '../parts/text.tsx';

type OnOneHost = readonly [Placed, ...Placed[]];

const COLUMNS: readonly Column<OnOneHost>[] = [
  { title: 'Host', kind: 'lead', cell: ([{ host }]) => <HostLink host={host} /> },
  { title: 'Takes', cell: ({ length }) => number(length) },
  { title: 'Why', kind: 'wide', cell: (placed) => <Text>{unique(placed.flatMap(reasonsFor)).join(' ')}</Text> },
  {
    title: 'Next best',
    cell: ([{ explanation }]) =>
      explanation.runners_up.length > 0 && <HostLinks hosts={explanation.runners_up.map(({ host }) => host)} />,
  },
];

export function ChosenHosts({ chosen }: { chosen: readonly Placed[] }): VNode {
  return (
    <Panel title="Would be chosen">
      <Table rows={[...groupBy(chosen, ({ host }) => host.uuid).values()]} columns={COLUMNS} first={10} />
    </Panel>
  );
}

function reasonsFor({ explanation: { chosen_by: chosenBy, strategy, tiers, relaxed } }: Placed): string[] {
  return [
    chosenBy === 'script' ? 'The script chose it.' : `It ranks first under “${strategy}”.`,
    ...Object.entries(tiers).map(([rule, tier]) => `It is in tier ${tier} of ${rule}.`),
    ...relaxed.map((rule) => `It does not keep ${rule}, which is not strict.`),
  ];
}
