// Gauges in Prometheus's text format. They are written straight out: a registry would keep a second copy of every series.

const MAX_SERIES = 10_000;
const SERIES_PER_CHUNK = 1000;

export type Series = readonly [labels: Readonly<Record<string, string | number | boolean>>, value: number];

export interface Gauge {
  readonly name: string;
  readonly help: string;
  readonly series: Iterable<Series>;
  readonly maxSeries?: number;
  /** Its maker has left some out already. */
  readonly isCut?: boolean;
}

/** A plain number is one series without labels. With no series, the gauge is absent. */
export function gauge(name: string, help: string, series: Iterable<Series> | number | undefined = []): Gauge {
  return { name, help, series: typeof series === 'number' ? [[{}, series]] : series };
}

/** Yields after each chunk. */
export function* writeGauges(gauges: readonly Gauge[]): Generator<void, Buffer[]> {
  const chunks: Buffer[] = [];
  const cut: Series[] = [];
  for (const each of gauges) if (!(yield* write(each, chunks)) || each.isCut) cut.push([{ metric: each.name }, 1]);
  yield* write(gauge('berth_metric_truncated', '1 for a metric that has more series than are served.', cut), chunks);
  return chunks;
}

/** Says whether it wrote every series. */
function* write({ name, help, series, maxSeries = MAX_SERIES }: Gauge, chunks: Buffer[]): Generator<void, boolean> {
  let [text, count] = ['', 0];
  for (const [labels, value] of series) {
    if (count++ === 0) text = `# HELP ${name} ${help}\n# TYPE ${name} gauge\n`;
    if (count > maxSeries) break;
    text += `${name}${labelText(labels)} ${value}\n`;
    if (count % SERIES_PER_CHUNK > 0) continue;
    chunks.push(Buffer.from(text));
    text = '';
    yield;
  }
  if (text) chunks.push(Buffer.from(text));
  return count <= maxSeries;
}

function labelText(labels: Series[0]): string {
  const pairs = Object.entries(labels).map(
    ([key, value]) =>
      `${key}="${String(value).replace(/[\\"\n]/g, (found) => (found === '\n' ? '\\n' : `\\${found}`))}"`,
  );
  return pairs.length > 0 ? `{${pairs.join(',')}}` : '';
}
