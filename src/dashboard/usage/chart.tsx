// One class's use over time, drawn by uPlot.
import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import uPlot from 'uplot';
import type { UsageHistoryRow } from '../../api/schemas.ts';
import { amount, classTitle, inUnit } from '../format.ts';

const HEIGHT = 170;
const DAY_SECONDS = 86_400;
const LINES = [
  { figure: 'mean', label: 'Mean', colour: '--fill', wash: '--accent-wash' },
  { figure: 'peak', label: 'Peak', colour: '--warn-fill' },
  { figure: 'capacity', label: 'Capacity', colour: '--muted', dash: [5, 4] },
] as const;
type Line = (typeof LINES)[number];

export function Chart({ row }: { row: UsageHistoryRow }): VNode {
  const { resource_class: name, series = [], capacity, mean, peak } = row;
  const box = useRef<HTMLDivElement>(null);
  const plot = useRef<uPlot>(null);
  const lines = LINES.filter(({ figure }) => figure !== 'capacity' || capacity !== null);
  const { unit, size } = inUnit(name, Math.max(peak, capacity ?? 0));
  useLayoutEffect(() => {
    const element = box.current!;
    const drawn = (plot.current = new uPlot(optionsFor(element, lines, unit), undefined, element));
    const resizing = new ResizeObserver(() => drawn.setSize({ width: element.clientWidth, height: HEIGHT }));
    const [scheme, redraw] = [matchMedia('(prefers-color-scheme: dark)'), (): void => drawn.redraw()];
    resizing.observe(element);
    scheme.addEventListener('change', redraw);
    return () => {
      resizing.disconnect();
      scheme.removeEventListener('change', redraw);
      drawn.destroy();
    };
  }, [lines.length, unit]);
  useLayoutEffect(() => {
    // A point holds until the next, so the last is repeated at the period's end.
    const points = [...series, ...series.slice(-1).map((last) => ({ ...last, from: last.to }))];
    plot.current?.setData([
      points.map(({ from }) => Date.parse(from) / 1000),
      ...lines.map(({ figure }) => points.map((point) => (point[figure] ?? 0) / size)),
    ]);
  }, [row]);
  const summary = `${classTitle(name)}: a mean of ${amount(name, mean)}, and a peak of ${amount(name, peak)}`;
  return <div ref={box} role="img" aria-label={summary} />;
}

function optionsFor(element: HTMLElement, lines: readonly Line[], unit: string): uPlot.Options {
  // A canvas knows neither variables nor light-dark(), so the element resolves them at each drawing.
  const colour = (variable: string) => (): string => {
    element.style.outlineColor = `var(${variable})`;
    return getComputedStyle(element).outlineColor;
  };
  const axis = { stroke: colour('--muted'), grid: { stroke: colour('--line'), width: 1 }, ticks: { show: false } };
  const figure = (value: number, notation?: 'compact'): string =>
    `${value.toLocaleString('en', { maximumFractionDigits: 2, notation })} ${unit}`.trim();
  return {
    width: element.clientWidth,
    height: HEIGHT,
    // A zoom would be undone by the next refresh.
    cursor: { y: false, drag: { x: false, y: false } },
    scales: { y: { range: (_plot, _least, most) => [0, (most || 1) * 1.05] } },
    axes: [
      {
        ...axis,
        size: 26,
        space: 64,
        values: (_plot, ticks, _axis, _space, step) => ticks.map((at) => tick(at, step)),
      },
      {
        ...axis,
        size: unit ? 72 : 44,
        values: (_plot, ticks) => ticks.map((value) => figure(value, unit ? undefined : 'compact')),
      },
    ],
    series: [
      {
        label: 'From',
        value: (_plot, at: number | null) => (at === null ? '' : `${tick(at, DAY_SECONDS)} ${clock(at)}`),
      },
      ...lines.map((line) => ({
        label: line.label,
        stroke: colour(line.colour),
        fill: 'wash' in line ? colour(line.wash) : undefined,
        dash: 'dash' in line ? [...line.dash] : undefined,
        width: 1.5,
        paths: uPlot.paths.stepped?.({ align: 1 }),
        points: { show: false },
        value: (_plot: uPlot, value: number | null) => (value === null ? '' : figure(value)),
      })),
    ],
  };
}

function clock(seconds: number): string {
  return new Date(seconds * 1000).toLocaleTimeString('en', { timeStyle: 'short', hourCycle: 'h23' });
}

function tick(seconds: number, stepSeconds: number): string {
  if (stepSeconds < DAY_SECONDS && clock(seconds) !== '00:00') return clock(seconds);
  return new Date(seconds * 1000).toLocaleDateString('en', { month: 'short', day: 'numeric' });
}
