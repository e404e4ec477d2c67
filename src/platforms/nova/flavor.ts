import type { Owner } from '../../api/schemas.ts';

export interface Flavor {
  readonly original_name?: string;
  readonly vcpus: number;
  readonly ram: number;
  readonly disk: number;
  readonly ephemeral: number;
  readonly swap: number | '';
  readonly extra_specs?: Readonly<Record<string, string>>;
}

/** Extra specs whose allocation depends on a choice that Nova made and does not tell. */
const DEVICE_SPEC =
  /^(resources[^:]+:|resources:(VGPU|PGPU|FPGA|PCI_DEVICE|SRIOV_NET_VF)|pci_passthrough:|accel:|hw:mem_encryption|hw:pmem)/;

/** What Nova would claim for a server of this flavor, or why that cannot be known. */
export function needsOf(flavor: Flavor, bootsFromVolume: boolean): Pick<Owner, 'resources' | 'unknown_needs'> {
  const specs = flavor.extra_specs;
  if (!specs) return { unknown_needs: "Nova does not show its flavor's extra specs." };
  const undecidable =
    Object.keys(specs).find((key) => DEVICE_SPEC.test(key)) ?? (specs['hw:cpu_policy'] === 'mixed' && 'hw:cpu_policy');
  if (undecidable)
    return { unknown_needs: `Its flavor has ${undecidable}, and Nova does not say which devices or CPUs it got.` };

  const pinned = specs['hw:cpu_policy'] === 'dedicated' || 'resources:PCPU' in specs;
  const amounts: Record<string, number> = {
    [pinned ? 'PCPU' : 'VCPU']: flavor.vcpus + (pinned && specs['hw:emulator_threads_policy'] === 'isolate' ? 1 : 0),
    MEMORY_MB: flavor.ram,
    DISK_GB: (bootsFromVolume ? 0 : flavor.disk) + flavor.ephemeral + Math.ceil(Number(flavor.swap) / 1024),
  };
  for (const [key, value] of Object.entries(specs)) {
    const name = /^resources:([A-Z0-9_]+)$/.exec(key)?.[1];
    if (name && /^\d+$/.test(value)) amounts[name] = Number(value);
  }
  const needed = Object.entries(amounts).filter(([, amount]) => amount > 0);
  return needed.length > 0
    ? { resources: Object.fromEntries(needed) }
    : { unknown_needs: 'Its flavor asks for nothing.' };
}

/** The traits that its flavor asks for or forbids, as Nova puts them to Placement. */
export function traitsOf({ extra_specs: specs = {} }: Flavor): string[] {
  return Object.entries(specs)
    .flatMap(([key, value]) => {
      const trait = /^trait:([A-Z0-9_]{1,255})$/.exec(key)?.[1];
      return trait && (value === 'required' || value === 'forbidden')
        ? `${value === 'required' ? '' : '!'}${trait}`
        : [];
    })
    .toSorted();
}

/** Nova accepts a live migration with a device passed through, and only then fails it. */
export function hasPassthrough({ extra_specs: specs = {} }: Flavor): boolean {
  return 'pci_passthrough:alias' in specs;
}
