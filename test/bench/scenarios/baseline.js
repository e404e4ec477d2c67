import { measure } from '../comparison.js';
import { USUAL_WORKLOADS } from '../workloads/index.js';

export async function measureUsual(target, label, options) {
  const [column] = await measure([{ ...target, label }], USUAL_WORKLOADS, options);
  return column;
}

/** One pass is thrown away: a cold baseline would flatter whatever is compared with it. */
export async function measureBaseline(target, options) {
  const warmUp = await measureUsual(target, 'warming up', { ...options, runs: 1 });
  const before = await measureUsual(target, 'before', options);
  return { ...before, errors: [...warmUp.errors, ...before.errors] };
}
