# Three rooms of two hosts. Try it with: berth apply examples/fleet.yaml --dry-run
defaults:
  inventories:
    VCPU: { total: 16, allocation_ratio: 2 }
    MEMORY_MB: { total: 65536, reserved: 2048 }
    DISK_GB: 1000
  traits: [HW_CPU_X86_AVX2]

hosts:
  - name: n[1-2]
    labels: { room: a }

  - name: n[3-4]
    labels: { room: b }

  - name: n[5-6]
    labels: { room: c }
    inventories:
      VCPU: 32 # The ratio still comes from the defaults.
    children:
      - name: '{host}-gpu[0-1]'
        inventories: { PGPU: 1 }
        traits: [CUSTOM_A100]
