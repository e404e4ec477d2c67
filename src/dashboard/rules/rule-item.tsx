// One rule: what it says, whom it binds and who breaks it.
import type { ComponentChildren, VNode } from 'preact';
import type { PolicyAnswer, Rule } from '../../api/schemas.ts';
import { hrefOf } from '../address.ts';
import { count } from '../format.ts';
import { Text } from '../parts/text.tsx';
import { useSession } from '../session.ts';
import { useLiveLoad } from '../use-load.ts';
import { Breaches } from './breaches.tsx';
import { describeRule } from './describe-rule.ts';

interface Props {
  readonly rule: Rule;
  readonly source: string | undefined;
  /** Undefined until the policy has been checked, or if the token may not check it. */
  readonly check: PolicyAnswer | undefined;
  readonly actions: ComponentChildren;
}

export function RuleItem({ rule, source, check, actions }: Props): VNode {
  const { may } = useSession();
  const { breaches: all = [], breach_count: total = 0 } = check ?? {};
  const breaches = all.filter((breach) => breach.rule === rule.name && breach.source === source);
  const isCut = total > all.length;
  return (
    <li aria-label={rule.name}>
      <div class="row between">
        <span class="row">
          <b>
            <Text>{rule.name}</Text>
          </b>
          {source && (
            <span class="chip">
              from <Text>{source}</Text>
            </span>
          )}
          {breaches.length > 0 ? (
            <span class={`badge ${rule.strict === false ? 'warn' : 'bad'}`}>
              {isCut && 'At least '}
              {count(breaches.length, 'breach', 'breaches')}
            </span>
          ) : (
            check && !isCut && <span class="badge good">Kept</span>
          )}
        </span>
        <span class="row">{actions}</span>
      </div>
      <p>
        <Text>{describeRule(rule)}</Text> {may('berth:consumers:list') && <Bound {...rule} />}
      </p>
      {breaches.length > 0 && <Breaches breaches={breaches} />}
    </li>
  );
}

/** A consumer without the label of `per` is in no group, and a plan's hold is nobody yet. */
function Bound({ select: picked, per }: Rule): VNode {
  const { client } = useSession();
  const select = [picked, ...(per && !per.startsWith('@') ? [per] : []), '@type!=BERTH_HOLD'].join(',');
  const { data, error } = useLiveLoad(() => client.listConsumers({ select, limit: 1, count: true }), [select]);
  return (
    <a href={hrefOf('consumers', { select })}>
      {data && !error ? `It binds ${count(data.total ?? 0, 'consumer')}.` : 'See whom it binds.'}
    </a>
  );
}
