// Says why a unit cannot move.
import type { Blocker } from '../../api/schemas.ts';
import { nameOf } from '../../support/labels.ts';
import type { Pace } from '../../support/pacing.ts';
import { describeAmounts } from '../../support/text.ts';
import type { Findings } from '../candidates/explain.ts';
import type { Gate } from '../candidates/stages.ts';
import type { Setback } from '../moves/move.ts';
import { blockerFor } from '../moves/movers.ts';
import type { FleetDraft } from '../scheduling/fleet-draft.ts';
import { explainStuck } from '../scheduling/no-fit.ts';
import { constraintsOf, gateName } from '../scheduling/rule-constraints.ts';
import type { Stuck } from '../scheduling/solver.ts';

/** A full account looks at every host, so only this many get one. */
const MAX_ACCOUNTS = 200;

const PREFACES = {
  alone: '',
  crowded: 'It could move, but not together with all the others. ',
  unsure: 'It could move, but Berth found no arrangement that has room for the others too. ',
};

export type Company = keyof typeof PREFACES;

export class BlockerWriter {
  /** Removes the hosts that are being emptied, in the plan's own words. */
  closed: Gate | undefined;
  readonly #pace: Pace;
  readonly #known = new Map<string, Findings>();
  #accounts = 0;

  constructor(pace: Pace) {
    this.#pace = pace;
  }

  async write(draft: FleetDraft, { unit, verdict }: Setback, company: Company = 'alone'): Promise<Blocker[]> {
    const mark = draft.mark();
    for (const { consumer } of unit) draft.setLeaving(consumer.uuid);
    const why =
      verdict.kind === 'refused'
        ? { cause: 'script' as const, rules: [], detail: `The placement script refused: ${verdict.message}` }
        : await this.#account(draft, verdict.stuck);
    draft.rollBack(mark);
    const culprit = (verdict.kind === 'refused' ? verdict : verdict.stuck).hostRequest.subject;
    return unit.map(({ consumer, home }) => {
      const mate =
        consumer.uuid === culprit.uuid ? '' : `It must stay together with ${nameOf(culprit)}, which cannot move. `;
      const cause = company === 'unsure' && why.cause === 'no_fit' ? 'gave_up' : why.cause;
      return blockerFor(consumer, home, { ...why, cause, detail: mate + PREFACES[company] + why.detail });
    });
  }

  async #account(draft: FleetDraft, stuck: Stuck): Promise<Pick<Blocker, 'cause' | 'rules' | 'detail'>> {
    const cause = stuck.outcome === 'gave_up' ? 'gave_up' : 'no_fit';
    const constraints = constraintsOf(draft, stuck.hostRequest.subject);
    if (this.#accounts++ >= MAX_ACCOUNTS) {
      const rules = constraints.filter(({ gates }) => gates.length > 0).map(({ rule }) => rule.name);
      const under = rules.length > 0 ? ` under the rules ${rules.join(', ')}` : '';
      return {
        cause,
        rules,
        detail: `No other host has room for ${describeAmounts(stuck.hostRequest.amounts)}${under}.`,
      };
    }
    const { summary, constraints: counts } = await this.#pace(
      explainStuck(draft, stuck, { first: this.closed && [this.closed], known: this.#known }),
    );
    const removing = new Set(counts.map(({ constraint }) => constraint));
    const rules = constraints.filter(({ rule }) => removing.has(gateName(rule))).map(({ rule }) => rule.name);
    return { cause, rules, detail: `${summary}.` };
  }
}
