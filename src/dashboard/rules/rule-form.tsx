import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Rule } from '../../api/schemas.ts';
import type { Params } from '../address.ts';
import { Choice, Field, Form, TextInput, Tick } from '../parts/form.tsx';

const KINDS = [
  ['apart', 'Keep them apart'],
  ['together', 'Keep them together'],
  ['locate', 'Keep them on certain hosts'],
] as const;

/** Any edit withdraws the draft, so that what is saved is what was checked. */
export function RuleForm({ rule, onDraft }: { rule: Rule | undefined; onDraft: (draft?: Rule) => void }): VNode {
  const [kind, setKind] = useState(rule?.kind ?? 'apart');
  const [strict, setStrict] = useState(rule?.strict ?? true);
  const [overflow, setOverflow] = useState(rule?.overflow ?? true);
  const changing =
    <Value,>(set: (value: Value) => void) =>
    (value: Value): void => {
      set(value);
      onDraft();
    };
  // A box or a menu tells of its change after its input event, and drawing between the two would undo it.
  const isTyped = ({ target }: Event): boolean => (target as Element).matches('[type=text], textarea');
  return (
    <div onInput={(event) => isTyped(event) && onDraft()}>
      <Form class="stack" onSubmit={(values) => onDraft(ruleFrom({ kind, strict, overflow }, values))}>
        <div class="fields">
          <Field label="Name">
            <TextInput name="name" value={rule?.name} placeholder="db-apart" required />
          </Field>
          <Field label="Consumers that it binds">
            <TextInput name="select" value={rule?.select} placeholder="app=db" required />
          </Field>
        </div>
        <Choice label="Kind" value={kind} options={KINDS} onChange={changing((to) => setKind(to as Rule['kind']))} />
        {kind === 'locate' ? (
          <>
            <Field label="Hosts" hint="A selector on each line, the preferred first.">
              <textarea name="tiers" rows={3} placeholder="room=a" defaultValue={rule?.tiers?.join('\n')} required />
            </Field>
            <Tick checked={overflow} onChange={changing(setOverflow)}>
              Use a later line when the earlier hosts are full
            </Tick>
          </>
        ) : (
          <GroupFields kind={kind} rule={rule} />
        )}
        <div class="row between">
          <Tick checked={strict} onChange={changing(setStrict)}>
            Strict: refuse a consumer sooner than break it
          </Tick>
          <button>Check</button>
        </div>
      </Form>
    </div>
  );
}

function GroupFields({ kind, rule }: { kind: Rule['kind']; rule: Rule | undefined }): VNode {
  return (
    <div class="fields">
      <Field label="A group for each value of">
        <TextInput name="per" value={rule?.per} placeholder="A consumer’s label; optional" />
      </Field>
      <Field label="Hosts count as one by">
        <TextInput name="across" value={rule?.across} placeholder="A host’s label; optional" />
      </Field>
      {kind === 'apart' && (
        <Field label="Most in one place">
          <TextInput name="most" value={rule?.max_per_place?.toString()} placeholder="1" pattern="[1-9][0-9]*" />
        </Field>
      )}
    </div>
  );
}

function ruleFrom({ overflow, ...chosen }: Pick<Rule, 'kind' | 'strict' | 'overflow'>, values: Params): Rule {
  const { name = '', select = '', tiers = '', per, across, most } = values;
  const common = { name, select, ...chosen };
  if (chosen.kind === 'locate') return { ...common, overflow, tiers: tiers.split(/\s*\n\s*/) };
  return { ...common, per: per || undefined, across: across || undefined, max_per_place: Number(most) || undefined };
}
