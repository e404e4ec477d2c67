// Bars. Each stands beside its figures in words, so the bar itself is decoration.
import type { VNode } from 'preact';
import type { Figures } from '../../api/schemas.ts';
import { amount, classTitle, number, percent } from '../format.ts';
import { LEVEL_WORDS, levelOf, shareOf, type Level } from '../fullness.ts';
import { Badge } from './badge.tsx';
import { Icon } from './icons.tsx';
import { Figure } from './layout.tsx';

interface Use {
  readonly resourceClass: string;
  readonly figures: Figures;
}

export function Bar({ share, level = 'room' }: { share: number; level?: Level }): VNode {
  return (
    <span class={`bar ${level}`} aria-hidden="true">
      {share > 0 && <span style={{ width: `${Math.min(1, share) * 100}%` }} />}
    </span>
  );
}

export function Meter({ resourceClass, figures }: Use): VNode {
  const [share, level] = [shareOf(figures), levelOf(figures)];
  return (
    <div class="meter" title={`${resourceClass}: ${number(figures.used)} of ${number(figures.capacity)}`}>
      <span class="muted">{amount(resourceClass, figures.used, figures.capacity)}</span>
      <b class={level}>
        {level !== 'room' && (
          <span role="img" aria-label={LEVEL_WORDS[level]}>
            <Icon name={level === 'over' ? 'alert' : 'diamond'} />
          </span>
        )}
        {percent(share)}
      </b>
      <Bar share={share} level={level} />
    </div>
  );
}

export function Gauge({ resourceClass, figures, level }: Use & { level: Level }): VNode {
  const share = shareOf(figures);
  return (
    <Figure title={classTitle(resourceClass)} value={percent(share)}>
      {level === 'room' ? (
        <span class="muted">{amount(resourceClass, figures.available)} available</span>
      ) : (
        <Badge state={level === 'over' ? 'over_capacity' : 'full'} />
      )}
      <Bar share={share} level={level} />
      <p class="muted">{amount(resourceClass, figures.used, figures.capacity)} used</p>
      {figures.out_of_service > 0 && (
        <p class="muted">{amount(resourceClass, figures.out_of_service)} out of service</p>
      )}
    </Figure>
  );
}
