import type { VNode } from 'preact';
import { BERTH_URL } from '../session.ts';

/** Strokes on a 16 by 16 grid. */
const PATHS = {
  tiles: 'M2.5 2.5h4v4h-4zM9.5 2.5h4v4h-4zM2.5 9.5h4v4h-4zM9.5 9.5h4v4h-4z',
  servers: 'M2 2.5h12V7H2zM2 9h12v4.5H2zM4.5 4.75h.1M4.5 11.25h.1',
  box: 'M8 1.5l5.5 3v7L8 14.5l-5.5-3v-7zM2.5 4.5L8 7.5l5.5-3M8 7.5v7',
  funnel: 'M2 2.5h12L9.5 8v5.5l-3-1.5V8z',
  moves: 'M2 5h11M10.5 2l3 3-3 3M14 11H3M5.5 8l-3 3 3 3',
  shield: 'M8 1.5l5.5 2V8c0 3-2.2 5.4-5.5 6.5C4.7 13.4 2.5 11 2.5 8V3.5zM5.5 8l1.8 1.8L10.5 6',
  folder: 'M2 3.5h4.5L8 5.5h6v7.5H2z',
  list: 'M6 4h8M6 8h8M6 12h8M2.5 4h.5M2.5 8h.5M2.5 12h.5',
  sync: 'M2.7 7a5.4 5.4 0 0110-1.7M13.3 9a5.4 5.4 0 01-10 1.7M13 2.5v3h-3M3 13.5v-3h3',
  check: 'M3 8.5l3.2 3.2L13 4.5',
  alert: 'M8 2l6.5 11.5h-13zM8 6.5v3M8 11.5v.1',
  cross: 'M4 4l8 8M12 4l-8 8',
  pause: 'M5.5 3.5v9M10.5 3.5v9',
  clock: 'M8 2a6 6 0 100 12A6 6 0 008 2zM8 5v3l2 1.5',
  info: 'M8 2a6 6 0 100 12A6 6 0 008 2zM8 7.5V11M8 5.2v.1',
  diamond: 'M8 2.5L13.5 8 8 13.5 2.5 8z',
  up: 'M8 13V3M4 7l4-4 4 4',
  down: 'M8 3v10M4 9l4 4 4-4',
};
export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }): VNode {
  return (
    <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}

export function Brand(): VNode {
  return (
    <div class="brand">
      <img src={`${BERTH_URL}ui/icon.svg`} alt="" width={26} height={26} />
      Berth
    </div>
  );
}
