import * as fc from 'fast-check';

const seed = Number(process.env.BERTH_TEST_FUZZ_SEED ?? 1);

/** Fails on any 5xx. Returns the classes of status seen, such as 2 for 2xx. */
export async function fuzz(numRuns, arbitraries, send) {
  const classes = new Set();
  const property = fc.asyncProperty(...arbitraries, async (...values) => {
    const { status } = await send(...values);
    classes.add(Math.floor(status / 100));
    return status < 500;
  });
  await fc.assert(property, { seed, numRuns });
  return classes;
}
