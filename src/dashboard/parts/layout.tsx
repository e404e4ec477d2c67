// The parts that every view is laid out with.
import type { ComponentChildren, VNode } from 'preact';
import { useEffect } from 'preact/hooks';
import { printable } from '../../support/text.ts';
import { Text } from './text.tsx';

interface Headed {
  readonly title: string;
  /** A line below the title. */
  readonly about?: ComponentChildren;
  readonly actions?: ComponentChildren;
  readonly children: ComponentChildren;
}

interface PageProps extends Headed {
  readonly parent?: { readonly title: string; readonly href: string };
  readonly badge?: ComponentChildren;
}

export function Page({ title, about, actions, parent, badge, children }: PageProps): VNode {
  useEffect(() => void (document.title = `${printable(title)} · Berth`), [title]);
  return (
    <>
      <header class="page-head">
        <div>
          {parent && (
            <a class="parent" href={parent.href}>
              ← {parent.title}
            </a>
          )}
          <div class="row">
            <h1>
              <Text>{title}</Text>
            </h1>
            {badge}
          </div>
          {about && <p class="muted">{about}</p>}
        </div>
        {actions && <div class="row">{actions}</div>}
      </header>
      {children}
    </>
  );
}

export function Panel({ title, about, actions, children }: Headed): VNode {
  return (
    <section class="panel" aria-label={title}>
      <header>
        <div>
          <h2>{title}</h2>
          {about && <p class="muted">{about}</p>}
        </div>
        {actions && <div class="row">{actions}</div>}
      </header>
      {children}
    </section>
  );
}

/** Terms and their values. A term without a value is left out. */
export function Facts({ facts }: { facts: Readonly<Record<string, ComponentChildren>> }): VNode {
  return (
    <dl class="facts">
      {Object.entries(facts)
        .filter(([, value]) => value)
        .map(([term, value]) => (
          <div key={term}>
            <dt>{term}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}

export function Figure({
  title,
  value,
  children,
}: {
  title: string;
  value: string;
  children?: ComponentChildren;
}): VNode {
  return (
    <div class="panel figure" role="group" aria-label={title}>
      <h2>{title}</h2>
      <b>{value}</b>
      {children}
    </div>
  );
}
