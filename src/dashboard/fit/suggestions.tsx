// For a class that no host has, the one that was probably meant.
import type { VNode } from 'preact';
import { nearest } from '../../support/nearest-word.ts';
import { hrefOf, type Params } from '../address.ts';
import { Notice } from '../parts/states.tsx';
import { Text } from '../parts/text.tsx';
import { useSession } from '../session.ts';
import { useLoad } from '../use-load.ts';
import { otherResourcesIn } from './question.ts';

export function Suggestions({ params }: { params: Params }): VNode {
  const { client } = useSession();
  const classes = useLoad(async () => (await client.getUsage()).usage.map((row) => row.resource_class), []).data ?? [];
  const asked = otherResourcesIn(params);
  const suggestionFor = ([typed]: [string, string]): VNode | null => {
    const meant = classes.find((name) => name.startsWith(typed)) ?? nearest(typed, classes);
    if (!meant || classes.includes(typed)) return null;
    const resources = asked.map(([name, amount]) => `${name === typed ? meant : name}=${amount}`).join(', ');
    return (
      <Notice key={typed} tone="info">
        No host has <Text>{typed}</Text>. Did you mean <a href={hrefOf('fit', { ...params, resources })}>{meant}</a>?
      </Notice>
    );
  };
  return <>{asked.map(suggestionFor)}</>;
}
