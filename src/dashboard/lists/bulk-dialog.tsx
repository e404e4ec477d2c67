import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { count, number } from '../format.ts';
import { ConfirmDialog } from '../parts/dialog.tsx';
import { Field, Form, TextInput, Tick } from '../parts/form.tsx';
import { Loaded } from '../parts/states.tsx';
import { Text } from '../parts/text.tsx';
import { useSession } from '../session.ts';
import { useLoad } from '../use-load.ts';
import { previewChange, type Change, type Preview, type Target } from './bulk-change.ts';

const NAMES_SHOWN = 24;

const VERBS = {
  Label: { done: 'Labelled', change: undefined, effect: undefined },
  Cordon: {
    done: 'Cordoned',
    change: { state: 'cordoned' },
    effect: 'A cordoned host keeps what it holds, and is offered for nothing new. Only active hosts change.',
  },
  Uncordon: {
    done: 'Uncordoned',
    change: { state: 'active' },
    effect: 'They are offered for new work again. Only cordoned hosts change.',
  },
} as const;
export type Verb = keyof typeof VERBS;

interface Props {
  readonly verb: Verb;
  readonly target: Target;
  readonly onDone: (message: string) => void;
  readonly onClose: () => void;
}

export function BulkDialog({ verb, target, onDone, onClose }: Props): VNode {
  const { client } = useSession();
  const { done, effect } = VERBS[verb];
  const [change, setChange] = useState<Change | undefined>(VERBS[verb].change);
  const preview = useLoad(async () => change && previewChange(client, target, change), [change]);
  const ready = preview.pending || !preview.data?.changed.length ? undefined : preview.data;
  const counted = (size: number): string => count(size, target.kind.slice(0, -1));
  const apply = async (shown: Preview): Promise<void> => {
    const size = await shown.apply();
    const missed = shown.changed.length - size;
    onDone(
      `${done} ${counted(size)}.${missed > 0 ? ` Passed over ${number(missed)} that had changed since the preview.` : ''}`,
    );
  };
  return (
    <ConfirmDialog
      title={`${verb} ${counted(target.size)}`}
      verb={ready ? `${verb} ${counted(ready.changed.length)}` : verb}
      onConfirm={ready && (() => apply(ready))}
      onClose={onClose}
    >
      {effect ? <p class="muted">{effect}</p> : <LabelForm onChange={setChange} />}
      {change && <Loaded from={preview}>{(found) => found && <Changed preview={found} size={target.size} />}</Loaded>}
    </ConfirmDialog>
  );
}

/** Any edit withdraws the preview, so that what is confirmed is what was shown. */
function LabelForm({ onChange }: { onChange: (change: Change | undefined) => void }): VNode {
  return (
    <div onInput={() => onChange(undefined)}>
      <Form
        class="stack"
        onSubmit={({ key = '', value = '', remove }) => onChange({ labels: { [key]: remove ? null : value } })}
      >
        <div class="fields">
          <Field label="Key">
            <TextInput name="key" placeholder="room" required />
          </Field>
          <Field label="Value">
            <TextInput name="value" placeholder="a" />
          </Field>
        </div>
        <div class="row between">
          <Tick name="remove">Remove this key instead</Tick>
          <button>Preview</button>
        </div>
      </Form>
    </div>
  );
}

function Changed({ preview: { changed }, size }: { preview: Preview; size: number }): VNode {
  return (
    <div class="preview stack" role="status">
      <b>
        {changed.length > 0
          ? `${number(changed.length)} of ${number(Math.max(size, changed.length))} will change`
          : 'Nothing would change'}
      </b>
      {changed.length > 0 && (
        <span class="chips">
          {changed.slice(0, NAMES_SHOWN).map(({ uuid, name }) => (
            <span key={uuid} class="chip">
              <Text>{name}</Text>
            </span>
          ))}
          {changed.length > NAMES_SHOWN && <small>and {number(changed.length - NAMES_SHOWN)} more</small>}
        </span>
      )}
    </div>
  );
}
