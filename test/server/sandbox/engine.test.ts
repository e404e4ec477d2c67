import { startEngine } from '../../../src/server/sandbox/engine.ts';

const MIB = 1024 * 1024;

test('what a greedy run leaves past the saved memory can be wiped, so that the next copy is no larger', async () => {
  const engine = await startEngine();
  const context = engine.quickjs.newContext();
  const image = engine.save();
  const hasLeftovers = () => Buffer.from(engine.quickjs.getWasmMemory().buffer, 8 * MIB).includes(7);
  context.evalCode(`globalThis.kept = new Uint8Array(${20 * MIB}).fill(7)`);
  image.restore();
  expect(hasLeftovers()).toBe(true);
  image.wipeRest();
  expect(hasLeftovers()).toBe(false);
  expect(context.getString(context.evalCode('typeof kept').unwrap())).toBe('undefined');
});
