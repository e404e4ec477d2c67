import type { VNode } from 'preact';
import type { PlanRequest } from '../../api/schemas.ts';
import { changeParams, type Params } from '../address.ts';
import { words } from '../format.ts';
import { Choice, Field, Form, TextInput, Tick } from '../parts/form.tsx';
import { Panel } from '../parts/layout.tsx';
import { Failed } from '../parts/states.tsx';
import { useSession } from '../session.ts';
import { useAction } from '../use-action.ts';
import { openPreview, recoveryIfDown } from './preview.tsx';

const TICKS = {
  assume: 'Move consumers that Berth did not place, assuming the same resources',
  stop: 'Stop the consumers that cannot move',
  direct: 'Move nobody on other hosts to make room',
  rulesOnly: 'Only mend broken rules',
  inPlace: 'Only run the command: move and cordon nothing',
  uneven: 'Leave out the rebalance at the end',
};
const COUNTS = {
  moves: ['Most moves', '100'],
  batch: ['Hosts at once', '1'],
  failures: ['Failures that pause it', '1'],
} as const;

interface GoalForm {
  readonly goal: PlanRequest['goal'];
  readonly noun: string;
  readonly about: string;
  readonly ticks: readonly (keyof typeof TICKS)[];
  readonly counts?: readonly (keyof typeof COUNTS)[];
}

const FORMS: readonly GoalForm[] = [
  {
    goal: 'drain',
    noun: 'drain',
    about: 'Cordons hosts and empties them. If all of them are down, it is a recovery.',
    ticks: ['assume', 'stop', 'direct'],
  },
  {
    goal: 'recover',
    noun: 'recovery',
    about: 'Rebuilds elsewhere what was on the hosts that are marked down.',
    ticks: ['assume', 'direct'],
  },
  {
    goal: 'rebalance',
    noun: 'rebalance',
    about: 'Mends broken rules, and then evens out load or frees hosts.',
    ticks: ['assume', 'rulesOnly'],
    counts: ['moves'],
  },
  {
    goal: 'roll',
    noun: 'roll',
    about: 'Drains hosts in batches, has your command run on each, and puts them back.',
    ticks: ['assume', 'stop', 'direct', 'inPlace', 'uneven'],
    counts: ['batch', 'failures'],
  },
];

export function PlanForm({ params }: { params: Params }): VNode {
  const { client, may } = useSession();
  const { busy, error, run } = useAction();
  const { goal, noun, about, ticks, counts } = FORMS.find((form) => form.goal === params.goal) ?? FORMS[0]!;
  const preview = (values: Params): void =>
    run(async () => {
      const request = requestFrom(goal, values);
      await openPreview(client, may('berth:hosts:list') ? await recoveryIfDown(client, request) : request);
    });
  const goals = FORMS.map((form) => [form.goal, words(form.goal)] as const);
  const hint = (
    <>
      A selector, such as <code>@name=node-01</code> or <code>room=a</code>.
    </>
  );
  return (
    <Panel
      title="New plan"
      actions={<Choice label="Goal" value={goal} options={goals} onChange={(to) => changeParams({ goal: to })} />}
    >
      <Form class="padded stack" onSubmit={preview}>
        <p>{about}</p>
        <Field label="Hosts" hint={hint}>
          <TextInput
            name="select"
            value={params.select}
            placeholder={goal === 'drain' ? '@name=node-01' : 'All'}
            required={goal === 'drain'}
          />
        </Field>
        {counts && (
          <div class="fields narrow">
            {goal === 'roll' && (
              <Field label="In turn by label">
                <TextInput name="by" placeholder="rack" />
              </Field>
            )}
            {counts.map((name) => (
              <Field key={name} label={COUNTS[name][0]}>
                <input name={name} type="number" min={1} placeholder={COUNTS[name][1]} />
              </Field>
            ))}
          </div>
        )}
        {ticks.map((name) => (
          <Tick key={name} name={name}>
            {TICKS[name]}
          </Tick>
        ))}
        <Failed error={error} />
        <div class="row">
          <button class="primary" aria-busy={busy}>
            Preview {noun}
          </button>
          <small>Nothing changes until you start it.</small>
        </div>
      </Form>
    </Panel>
  );
}

/** What is not given is left out, since each goal refuses the others' fields. */
function requestFrom(goal: PlanRequest['goal'], values: Params): PlanRequest {
  const { select, assume, stop, direct, rulesOnly, inPlace, uneven, by, moves, batch, failures } = values;
  return {
    goal,
    ...(select && { select }),
    ...(assume && { assume_same_resources: true }),
    ...(stop && { stop_blocked: true }),
    ...(direct && { make_room: false }),
    ...(rulesOnly && { rules_only: true }),
    ...(inPlace && { drain: false }),
    ...(uneven && { rebalance: false }),
    ...(by && { by: `label:${by}` }),
    ...(moves && { max_moves: Number(moves) }),
    ...(batch && { batch: Number(batch) }),
    ...(failures && { max_failures: Number(failures) }),
  };
}
