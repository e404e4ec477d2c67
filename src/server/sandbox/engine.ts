import { newQuickJSWASMModule, newVariant, RELEASE_SYNC, type QuickJSWASMModule } from 'quickjs-emscripten';
import { MEMORY_MIB } from './limits.ts';

interface Memory {
  readonly buffer: ArrayBuffer;
  grow: (pages: number) => number;
}

// TypeScript declares this global only with the DOM.
declare const WebAssembly: { Memory: new (pages: { initial: number; maximum: number }) => Memory };

const MIB = 1024 * 1024;
const PAGES_PER_MIB = 16;
const INITIAL_MIB = 16;
/** A script is interrupted at its limit, while there is still room to build the error that names its line. */
const HEADROOM_MIB = 32;

/** One instance of QuickJS, in a memory of its own. */
export interface Engine {
  readonly quickjs: QuickJSWASMModule;
  /** Whether it has ever asked for more than the limit. */
  readonly outOfMemory: () => boolean;
  /** Memory never shrinks, so an engine that has reached the limit is not kept. */
  readonly bloated: () => boolean;
}

/** QuickJS's own memory limit does not hold in WebAssembly, so the memory's growth is watched instead. */
export async function startEngine(): Promise<Engine> {
  const memory = new WebAssembly.Memory({
    initial: INITIAL_MIB * PAGES_PER_MIB,
    maximum: (MEMORY_MIB + HEADROOM_MIB) * PAGES_PER_MIB,
  });
  const full = (): boolean => memory.buffer.byteLength >= MEMORY_MIB * MIB;
  const grow = memory.grow.bind(memory);
  let outOfMemory = false;
  memory.grow = (pages) => {
    outOfMemory ||= full();
    try {
      return grow(pages);
    } catch (error) {
      outOfMemory = true;
      throw error;
    }
  };
  const quickjs = await newQuickJSWASMModule(newVariant(RELEASE_SYNC, { wasmMemory: memory }));
  return { quickjs, outOfMemory: () => outOfMemory, bloated: () => outOfMemory || full() };
}
