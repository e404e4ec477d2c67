import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { changeParams, hrefOf, type Params } from '../address.ts';
import { classTitle } from '../format.ts';
import { Field, Form, TextInput } from '../parts/form.tsx';
import { Page } from '../parts/layout.tsx';
import { Empty } from '../parts/states.tsx';
import { useSession } from '../session.ts';
import { Answer } from './answer.tsx';
import { AMOUNT_FIELDS, DEFAULT_PROJECT, isAsked } from './question.ts';
import { Suggestions } from './suggestions.tsx';

const EXAMPLES = [
  { vcpu: '2', memory: '4 GiB' },
  { vcpu: '16', memory: '64 GiB' },
];

export function Fit({ params }: { params: Params }): VNode {
  const { may } = useSession();
  // Asking the same again must look at the fleet again.
  const [round, setRound] = useState(0);
  const ask = (values: Params): void => {
    if (Object.entries(values).every(([name, value]) => value === (params[name] ?? ''))) setRound(round + 1);
    changeParams(values);
  };
  const field = (label: string, name: string, example: string): VNode => (
    <Field key={name} label={label}>
      <TextInput name={name} value={params[name]} placeholder={example} />
    </Field>
  );
  return (
    <Page
      title="Will it fit?"
      about="Try a request against the fleet and its rules as they are now. Nothing is claimed."
    >
      <Form class="panel padded fit-form" onSubmit={ask}>
        {AMOUNT_FIELDS.map(({ name, resourceClass, example }) => field(classTitle(resourceClass), name, example))}
        {field('How many', 'count', '1')}
        {field('Other resources', 'resources', 'e.g. PGPU=1')}
        {field('Traits', 'traits', 'e.g. HW_CPU_X86_AVX2 !CUSTOM_OLD')}
        {field('Labels, for the rules', 'labels', 'e.g. app=db')}
        {field('Project', 'project', DEFAULT_PROJECT)}
        {field('Candidates query or URL', 'query', 'e.g. resources_GPU=PGPU:1&member_of=…')}
        <button class="primary">Check</button>
      </Form>
      {params.resources && may('berth:usage') && <Suggestions params={params} />}
      {isAsked(params) ? <Answer params={params} round={round} /> : <Examples />}
    </Page>
  );
}

function Examples(): VNode {
  return (
    <div class="panel">
      <Empty title="Type a request, or try one of these">
        <span class="chips">
          {EXAMPLES.map((example) => (
            <a key={example.vcpu} class="chip" href={hrefOf('fit', example)}>
              {example.vcpu} vCPU · {example.memory}
            </a>
          ))}
        </span>
      </Empty>
    </div>
  );
}
