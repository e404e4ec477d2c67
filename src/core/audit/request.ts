// What an audit is told. These are the shapes of the HTTP bodies too.

export const DEFAULT_MIN_AGE_SECONDS = 3600;

/** Other services' consumers share Nova's providers, and look like dead servers to it. */
export const NOVA_TYPES = ['unknown', 'INSTANCE', 'MIGRATION'];

/** Something that exists, and so may hold allocations under its UUID. */
export interface Owner {
  readonly uuid: string;
  /** A provider's UUID, its name, or the first DNS label of its name. */
  readonly host?: string | undefined;
  /** Being built, moved or shelved: it may hold anything or nothing. */
  readonly in_transition?: boolean | undefined;
  /** If given, only its shares on these hosts (root UUIDs) may be trimmed. */
  readonly left_hosts?: readonly string[] | undefined;
  readonly project_id?: string | undefined;
  readonly user_id?: string | undefined;
  readonly consumer_type?: string | undefined;
  /** What it uses. An audit compares these with its allocation, and heal claims them. */
  readonly resources?: Readonly<Record<string, number>> | undefined;
  /** Why its needs cannot be known, if they cannot. */
  readonly unknown_needs?: string | undefined;
  /** Its file ended in this part of it, with no line break, so there may have been more. */
  readonly may_be_cut?: 'host' | 'resources' | 'state' | undefined;
}

/** Where some of the owners came from, as the caller tells it. */
export interface OwnersSource {
  readonly kind: 'file' | 'nova';
  readonly name: string;
  readonly owners: number;
  readonly listed_at?: string | undefined;
  /** Of the file's bytes. */
  readonly sha256?: string | undefined;
}

/** A consumer that was looked up by its own UUID and does not exist. */
export interface Gone {
  readonly uuid: string;
  /** The owner that it held resources for, as a migration does for its server. */
  readonly held_for?: string | undefined;
}

/** Who exists, and how far that knowledge reaches. */
export interface Evidence {
  readonly owners?: readonly (Owner | string)[] | undefined;
  readonly owners_as_of?: string | undefined;
  readonly owners_sources?: readonly OwnersSource[] | undefined;
  /** False if the list is known to leave some owners out. Findings are then only reported. */
  readonly owners_complete?: boolean | undefined;
  /** If given, no other consumer is removed as an orphan. */
  readonly confirmed_gone?: readonly Gone[] | undefined;
  /** If given, the owners speak only for these hosts (root UUIDs). */
  readonly known_hosts?: readonly string[] | undefined;
  /** If given, they speak only for these consumer types; "unknown" is the untyped. */
  readonly known_types?: readonly string[] | undefined;
  /** Reasons to doubt the view. With any, owners are not compared and nothing can be repaired. */
  readonly incomplete?: readonly string[] | undefined;
}

export interface AuditRequest extends Evidence {
  readonly min_age_seconds?: number | undefined;
  readonly resource_provider?: string | undefined;
  readonly project_id?: string | undefined;
  readonly consumer_type?: string | undefined;
}

export interface HealRequest extends Pick<Evidence, 'owners_sources'> {
  readonly owners: readonly (Owner | string)[];
  readonly owners_as_of: string;
  /** Also corrects the hosts and amounts of allocations that exist. */
  readonly mend?: boolean | undefined;
  readonly dry_run?: boolean | undefined;
}
