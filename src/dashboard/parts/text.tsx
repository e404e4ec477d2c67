// Names, labels and times, and the links that they make.
import type { ComponentChildren, VNode } from 'preact';
import type { Labels, Named } from '../../api/schemas.ts';
import { labelIn, termFor } from '../../support/labels.ts';
import { compareText, printable } from '../../support/text.ts';
import { hrefOf, itemHref } from '../address.ts';
import { ago, shortUuid } from '../format.ts';
import { useSession } from '../session.ts';

/** Text that someone else chose. It cannot hide a character, or reorder what stands around it. */
export function Text({ children }: { children: string }): VNode {
  return <bdi>{printable(children)}</bdi>;
}

export function Time({ at }: { at: string }): VNode {
  return (
    <time dateTime={at} title={new Date(at).toLocaleString()}>
      {ago(at)}
    </time>
  );
}

/** A link only for those who may follow it. */
function LinkIf({ allowed, href, children }: { allowed: boolean; href: string; children: ComponentChildren }): VNode {
  return allowed ? <a href={href}>{children}</a> : <span>{children}</span>;
}

export function HostLink({ host }: { host: Named }): VNode {
  return (
    <LinkIf allowed={useSession().may('berth:hosts:show')} href={itemHref('hosts', host.uuid)}>
      <Text>{host.name}</Text>
    </LinkIf>
  );
}

export function HostLinks({ hosts }: { hosts: readonly Named[] }): VNode {
  return (
    <span class="chips spaced">
      {hosts.map((host) => (
        <HostLink key={host.uuid} host={host} />
      ))}
    </span>
  );
}

/** A consumer has no name of its own, so its `name` label stands in if it has one. */
export function ConsumerLink({ uuid, labels = {} }: { uuid: string; labels?: Labels }): VNode {
  const name = labelIn(labels, 'name');
  return (
    <LinkIf allowed={useSession().may('berth:consumers:show')} href={itemHref('consumers', uuid)}>
      <span class={name ? undefined : 'uuid'} title={uuid}>
        <Text>{name || shortUuid(uuid)}</Text>
      </span>
    </LinkIf>
  );
}

export function ProjectLink({ id }: { id: string }): VNode {
  return (
    <LinkIf allowed={useSession().may('berth:projects:list')} href={itemHref('projects', id)}>
      <Text>{id}</Text>
    </LinkIf>
  );
}

/** Each leads to the list of all that share it. */
export function LabelChips({ labels, section }: { labels: Labels; section: 'hosts' | 'consumers' }): VNode {
  return (
    <span class="chips">
      {Object.entries(labels)
        .toSorted(([a], [b]) => compareText(a, b))
        .map(([key, value]) => (
          <a key={key} class="chip" href={hrefOf(section, { select: termFor(key, value) })}>
            <span class="muted">{key}=</span>
            <Text>{value}</Text>
          </a>
        ))}
    </span>
  );
}

/** Traits or aggregates, each leading to the hosts that have it. */
export function HostChips({ of, values }: { of: '@trait' | '@aggregate'; values: readonly string[] }): VNode {
  return (
    <span class="chips">
      {values.map((value) => (
        <a key={value} class="chip" href={hrefOf('hosts', { select: termFor(of, value) })} title={value}>
          {of === '@aggregate' ? shortUuid(value) : value}
        </a>
      ))}
    </span>
  );
}
