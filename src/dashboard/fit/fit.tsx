import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { changeParams, hrefOf, type Params } from '../address.ts';
import { Field, Form, TextInput } from '../parts/form.tsx';
import { Page } from '../parts/layout.tsx';
import { Empty } from '../parts/states.tsx';
import { Answer } from './answer.tsx';
import { queryOf } from './query.ts';

const EXAMPLES = ['VCPU=2 MEMORY_MB=4096', 'VCPU=16 MEMORY_MB=65536 DISK_GB=200'];

export function Fit({ params }: { params: Params }): VNode {
  const query = queryOf(params);
  // Asking the same again must look at the fleet again.
  const [round, setRound] = useState(0);
  const ask = (values: Params): void => {
    if (queryOf(values) === query) setRound(round + 1);
    changeParams(values);
  };
  return (
    <Page title="Will it fit?" about="Try a request against the fleet as it is now. Nothing is claimed.">
      <Form class="panel padded fields" onSubmit={ask}>
        <Field label="Resources">
          <TextInput name="resources" value={params.resources} placeholder="VCPU=4 MEMORY_MB=8192" />
        </Field>
        <Field label="Traits">
          <TextInput name="traits" value={params.traits} placeholder="HW_CPU_X86_AVX2 !CUSTOM_OLD" />
        </Field>
        <Field label="Candidates query or URL">
          <TextInput name="query" value={params.query} placeholder="resources_GPU=PGPU:1&member_of=…" />
        </Field>
        <button class="primary">Check</button>
      </Form>
      {query ? <Answer query={query} round={round} /> : <Examples />}
    </Page>
  );
}

function Examples(): VNode {
  return (
    <div class="panel">
      <Empty title="Type a request, or try one of these">
        <span class="chips">
          {EXAMPLES.map((resources) => (
            <a key={resources} class="chip" href={hrefOf('fit', { resources })}>
              {resources}
            </a>
          ))}
        </span>
      </Empty>
    </div>
  );
}
