// Adding, changing or removing a rule. Nothing is saved that has not been checked.
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Policy, PolicyAnswer, Rule } from '../../api/schemas.ts';
import { count } from '../format.ts';
import { ConfirmDialog } from '../parts/dialog.tsx';
import { Loaded, Notes, Notice } from '../parts/states.tsx';
import { Text } from '../parts/text.tsx';
import { useSession } from '../session.ts';
import { useLoad } from '../use-load.ts';
import { Breaches } from './breaches.tsx';
import { describeRule } from './describe-rule.ts';
import { RuleForm } from './rule-form.tsx';

export interface Edit {
  /** As it was when the edit began, so that its generation guards what others have saved since. */
  readonly policy: PolicyAnswer;
  /** Absent for a new one. */
  readonly rule?: Rule;
  readonly removes?: boolean;
}

export function RuleDialog({ onSaved, onClose, ...edit }: Edit & { onSaved: () => void; onClose: () => void }): VNode {
  const { client } = useSession();
  const { rule, removes } = edit;
  const [draft, setDraft] = useState<Rule>();
  const wanted = policyAfter(edit, draft);
  const check = useLoad(async () => wanted && client.setPolicy(wanted, { dry_run: true }), [draft]);
  const isChecked = wanted && check.data && !check.outdated && !check.error;
  const described = removes ? rule : draft;
  return (
    <ConfirmDialog
      title={rule ? `${removes ? 'Remove' : 'Edit'} rule ${rule.name}` : 'Add a rule'}
      verb={removes ? 'Remove' : 'Save'}
      onConfirm={isChecked ? () => client.setPolicy(wanted).then(onSaved) : undefined}
      onClose={onClose}
    >
      {!removes && <RuleForm rule={rule} onDraft={setDraft} />}
      {described && (
        <p>
          <Text>{describeRule(described)}</Text>
        </p>
      )}
      {wanted && (
        <Loaded from={check}>{(found) => found && !check.outdated && <Outcome check={found} draft={draft} />}</Loaded>
      )}
    </ConfirmDialog>
  );
}

function policyAfter({ policy, rule, removes }: Edit, draft: Rule | undefined): Policy | undefined {
  if (removes) return { ...policy, rules: policy.rules.filter((each) => each !== rule) };
  if (!draft) return undefined;
  return {
    ...policy,
    rules: rule ? policy.rules.map((each) => (each === rule ? draft : each)) : [...policy.rules, draft],
  };
}

function Outcome({ check, draft }: { check: PolicyAnswer; draft: Rule | undefined }): VNode {
  const { notes = [], breaches = [], breach_count: total = 0 } = check;
  const own = breaches.filter(({ rule, source }) => rule === draft?.name && !source);
  const counted = (many: number): string => (many > 0 ? count(many, 'breach', 'breaches') : 'no breach');
  return (
    <div class="stack">
      <Notes notes={notes} />
      <Notice tone={total > 0 ? 'warn' : 'good'}>
        There would be {counted(total)}
        {draft && total > 0 && total === breaches.length && `, ${own.length || 'none'} of this rule`}. Saving moves
        nobody.
      </Notice>
      {own.length > 0 && (
        <div class="panel scrolling">
          <Breaches breaches={own} />
        </div>
      )}
    </div>
  );
}
