// What a platform says it has, once it has passed its schema.
import { nameOf } from '../../support/labels.ts';
import { normalUuid } from '../../support/uuid.ts';
import type { FleetDocument } from '../fleet-file/document.ts';
import type { Labels } from '../labels/labels.ts';
import type { Subject } from '../labels/selection.ts';
import type { Amounts, RequestDocument } from '../ledger/consumer.ts';
import type { RuleDocument } from '../policy/policy.ts';
import type { Offered } from './templates.ts';

export interface Guest {
  readonly uuid: string;
  readonly name: string | undefined;
  readonly projectId: string | undefined;
  readonly userId: string | undefined;
  readonly type: string | undefined;
  readonly labels: Labels;
  /** Undefined if the platform writes its own allocations. */
  readonly use: { readonly host: string; readonly resources: Amounts } | undefined;
  /** As documentOf writes it, but perhaps without resources. */
  readonly request: RequestDocument | undefined;
}

export interface View extends FleetDocument {
  readonly asOfMs: number;
  readonly incomplete: readonly string[];
  readonly guests: readonly Guest[];
  /** Guests that exist, and of which nothing more is known. */
  readonly unread: readonly { readonly uuid?: string; readonly name: string; readonly project_id: string }[];
  readonly rules: readonly RuleDocument[];
  readonly templates: readonly Offered[];
}

export function unreadIn({ unread }: View): Sync['isUnread'] {
  const keys = new Set(
    unread.map(({ uuid, name, project_id }) => (uuid ? normalUuid(uuid) : JSON.stringify([project_id, name]))),
  );
  return (consumer) =>
    keys.size > 0 && (keys.has(consumer.uuid) || keys.has(JSON.stringify([consumer.projectId, nameOf(consumer)])));
}

/** One sync of one source. */
export interface Sync {
  readonly name: string;
  readonly actor: string;
  /** By the database's clock, and the time that every row it writes gets. */
  readonly nowMs: number;
  readonly asOfMs: number;
  /** The other sources that exist. */
  readonly others: ReadonlySet<string>;
  readonly isUnread: (consumer: Subject) => boolean;
  /** What is left as it is, and why. Deciding adds to it. */
  readonly notes: Set<string>;
}
