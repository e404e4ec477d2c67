// What Compute Engine's answers hold, and how Berth's hosts and its machines name each other.
import type { Labels, Named } from '../../api/schemas.ts';

export interface Place {
  readonly project: string;
  readonly zone: string;
}

/** On a template of Berth's, and so on its hosts. */
export const [PROJECT, ZONE, TEMPLATE] = ['gce/project', 'gce/zone', 'gce/template'];
/** On a machine: the UUID of the host that it was made for. */
export const HOST_LABEL = 'berth-host';

export const PROJECT_ID = /^([a-z0-9.-]{1,190}:)?[a-z0-9][a-z0-9-]{0,62}$/;
export const ZONE_NAME = /^[a-z][a-z0-9-]{0,58}\d-[a-z0-9]+$/;

export interface Page<Item> {
  readonly items?: readonly Item[];
  readonly nextPageToken?: string;
}

/** A refused request's errors have a `reason`, and a failed operation's a `code`. */
export interface Fault {
  readonly message?: string;
  readonly errors?: readonly { readonly code?: string; readonly reason?: string; readonly message?: string }[];
}

export interface Operation {
  readonly name: string;
  readonly status: string;
  readonly error?: Fault;
}

interface Properties {
  readonly labels?: Labels;
  readonly metadata?: { readonly items?: readonly { readonly key: string; readonly value?: string }[] };
  readonly scheduling?: { readonly preemptible?: boolean; readonly provisioningModel?: string };
}

export interface Instance extends Properties {
  readonly name: string;
  readonly status: string;
}

export interface Disk {
  readonly type?: string;
  readonly source?: string;
  readonly diskSizeGb?: string;
  readonly initializeParams?: { readonly diskSizeGb?: string };
}

export interface InstanceTemplate {
  readonly name: string;
  readonly properties?: Properties & {
    readonly machineType?: string;
    readonly disks?: readonly Disk[];
    readonly guestAccelerators?: readonly { readonly acceleratorType: string; readonly acceleratorCount: number }[];
  };
}

export interface MachineType {
  readonly guestCpus: number;
  readonly memoryMb: number;
  readonly architecture?: string;
  readonly accelerators?: readonly { readonly guestAcceleratorType: string; readonly guestAcceleratorCount: number }[];
}

export function isSpot({ scheduling }: Properties): boolean {
  return scheduling?.preemptible === true || scheduling?.provisioningModel === 'SPOT';
}

/** At most 63 characters. It is the host's own name, unless that is longer or has been changed. */
export function machineNameOf({ uuid, labels }: Named & { readonly labels: Labels }): string {
  return `${lastPartOf(labels[TEMPLATE] ?? '').slice(0, 54)}-${uuid.slice(0, 8)}`;
}

/** A name may be given as its resource's URL. */
export function lastPartOf(url: string): string {
  return url.slice(url.lastIndexOf('/') + 1);
}
