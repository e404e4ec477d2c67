// A state in a word, with a shape and a colour to find it by.
import type { VNode } from 'preact';
import { words } from '../format.ts';
import { Icon, type IconName } from './icons.tsx';

type Look = readonly [tone: 'plain' | 'info' | 'good' | 'warn' | 'bad', icon: IconName];

/** The states of hosts, plans, steps, audits and findings. */
const LOOKS = {
  active: ['plain', 'check'],
  cordoned: ['warn', 'pause'],
  down: ['bad', 'cross'],
  provisioning: ['info', 'clock'],
  full: ['warn', 'diamond'],
  over_capacity: ['bad', 'alert'],
  proposed: ['plain', 'info'],
  waiting: ['plain', 'pause'],
  pending: ['plain', 'clock'],
  running: ['info', 'moves'],
  paused: ['warn', 'clock'],
  succeeded: ['good', 'check'],
  done: ['good', 'check'],
  failed: ['bad', 'cross'],
  incomplete: ['warn', 'alert'],
  cancelled: ['plain', 'cross'],
  survives: ['good', 'check'],
  at_risk: ['bad', 'alert'],
  clean: ['good', 'check'],
  not_judged: ['plain', 'info'],
  reported: ['warn', 'alert'],
  repaired: ['good', 'check'],
  undone: ['info', 'moves'],
  skipped: ['warn', 'pause'],
  restored: ['info', 'moves'],
  would_repair: ['plain', 'info'],
  would_restore: ['plain', 'info'],
  not_restored: ['bad', 'cross'],
} satisfies Record<string, Look>;
export type BadgeState = keyof typeof LOOKS;

export function Badge({ state }: { state: BadgeState }): VNode {
  const [tone, icon] = LOOKS[state];
  return (
    <span class={`badge ${tone}`}>
      <Icon name={icon} />
      {words(state)}
    </span>
  );
}
