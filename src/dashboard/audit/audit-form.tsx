import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { goTo, itemHref, type Params } from '../address.ts';
import { Field, Form, Tick } from '../parts/form.tsx';
import { Panel } from '../parts/layout.tsx';
import { Failed } from '../parts/states.tsx';
import { useSession } from '../session.ts';
import { useAction } from '../use-action.ts';
import { readOwners } from './owners.ts';

const SERVERS_DEFAULT = '';
const MIN_AGES = [
  [0, 'No time'],
  [600, '10 minutes'],
  [SERVERS_DEFAULT, '1 hour'],
  [86_400, '1 day'],
] as const;

interface Owners {
  readonly source: File | string;
  /** A file's own time, or when the text was first pasted, unless the operator knows better. */
  readonly asOfMs: number;
}

export function AuditForm(): VNode {
  const { client } = useSession();
  const { busy, error, run } = useAction();
  const [owners, setOwners] = useState<Owners>();
  const start = ({ minAge, complete }: Params): void =>
    run(async () => {
      const evidence = owners && (await readOwners(owners.source, owners.asOfMs, Boolean(complete)));
      const { id } = await client.createAudit({ ...evidence, min_age_seconds: minAge ? Number(minAge) : undefined });
      goTo(itemHref('audit', id));
    });
  return (
    <Panel title="Run an audit">
      <Form class="padded stack" onSubmit={start}>
        <p class="muted">
          Without a list of who exists, it checks capacity, unit rules and counters. With one, it finds orphans too.
        </p>
        <OwnersSource owners={owners} onChange={setOwners} />
        {owners && (
          <OwnersLimits
            key={typeof owners.source}
            asOfMs={owners.asOfMs}
            onTime={(asOfMs) => setOwners({ ...owners, asOfMs })}
          />
        )}
        <Failed error={error} />
        <div class="row">
          <button class="primary" aria-busy={busy}>
            Run audit
          </button>
          <small>It changes nothing.</small>
        </div>
      </Form>
    </Panel>
  );
}

function OwnersSource({
  owners,
  onChange,
}: {
  owners: Owners | undefined;
  onChange: (owners?: Owners) => void;
}): VNode {
  const { source = '', asOfMs } = owners ?? {};
  const paste = (text: string): void => onChange(text ? { source: text, asOfMs: asOfMs ?? Date.now() } : undefined);
  const upload = (file?: File): void => onChange(file && { source: file, asOfMs: file.lastModified });
  if (typeof source !== 'string') {
    return (
      <div class="preview row between">
        <b>{source.name}</b>
        <button type="button" class="link" onClick={() => onChange()}>
          Remove
        </button>
      </div>
    );
  }
  return (
    <>
      <Field label="Owners" hint="One UUID a line, a table from openstack, mysql or psql, CSV, JSON or YAML.">
        <textarea
          rows={4}
          spellcheck={false}
          placeholder="uuid,host"
          value={source}
          onInput={({ currentTarget }) => paste(currentTarget.value)}
        />
      </Field>
      <Field label="Or upload a file">
        <input type="file" onChange={({ currentTarget }) => upload(currentTarget.files?.[0])} />
      </Field>
    </>
  );
}

function OwnersLimits({ asOfMs, onTime }: { asOfMs: number; onTime: (asOfMs: number) => void }): VNode {
  const localTime = new Date(asOfMs - new Date(asOfMs).getTimezoneOffset() * 60_000).toISOString().slice(0, 19);
  return (
    <>
      <div class="fields">
        <Field label="Listed at">
          <input
            type="datetime-local"
            step={1}
            required
            defaultValue={localTime}
            onChange={({ currentTarget: { value } }) => value && onTime(Date.parse(value))}
          />
        </Field>
        <Field label="Spare consumers younger than">
          <select name="minAge">
            {MIN_AGES.map(([seconds, title]) => (
              <option key={seconds} value={seconds} selected={seconds === SERVERS_DEFAULT}>
                {title}
              </option>
            ))}
          </select>
        </Field>
      </div>
      <Tick name="complete">If this is an export of OpenStack servers, trust it to name every owner</Tick>
    </>
  );
}
