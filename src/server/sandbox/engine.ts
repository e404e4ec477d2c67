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
const BLANK_PAGE = Buffer.alloc(MIB / PAGES_PER_MIB);
const INITIAL_MIB = 16;
/** A script is interrupted at its limit, while there is still room to build the error that names its line. */
const HEADROOM_MIB = 32;

/**
 * In this build of QuickJS, 5 MiB of stack lie between the globals and the heap. This is the most of it, which holds nothing
 * between calls and so is not saved.
 */
const STACK = { start: MIB / 4, end: 4.5 * MIB };

/** One instance of QuickJS, in a memory of its own. */
export interface Engine {
  readonly quickjs: QuickJSWASMModule;
  /** Whether it has ever asked for more than the limit. */
  readonly outOfMemory: () => boolean;
  /** Memory never shrinks, so an engine that has reached the limit is not kept. */
  readonly bloated: () => boolean;
  /** Copies the memory in use. Between calls that is all the state that QuickJS has. */
  readonly save: () => Image;
}

export interface Image {
  /** A handle that was made after the copy is then void, and must not be disposed. */
  readonly restore: () => void;
  /** Zeroes what later runs have left past the copy's end, which another copy would take for memory in use. */
  readonly wipeRest: () => void;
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
  // A build with its globals or its heap there would pass one run's state to the next.
  quickjs.newContext().dispose();
  const gap = Buffer.from(memory.buffer, STACK.start, STACK.end - STACK.start);
  if (!gap.equals(Buffer.alloc(gap.length)))
    throw new Error('This build of QuickJS lays out its memory in another way.');
  return { quickjs, outOfMemory: () => outOfMemory, bloated: () => outOfMemory || full(), save: () => save(memory) };
}

function save(memory: Memory): Image {
  const bytes = (): Buffer => Buffer.from(memory.buffer);
  const end = usedEnd(bytes());
  const globals = Buffer.from(bytes().subarray(0, STACK.start));
  const heap = Buffer.from(bytes().subarray(STACK.end, end));
  return {
    restore: () => {
      bytes().set(globals);
      bytes().set(heap, STACK.end);
    },
    wipeRest: () => void bytes().fill(0, end, usedEnd(bytes())),
  };
}

/** The allocator marks where its free space starts, so no page after the last that holds anything is in use. */
function usedEnd(bytes: Buffer): number {
  let end = bytes.length;
  while (BLANK_PAGE.compare(bytes, end - BLANK_PAGE.length, end) === 0) end -= BLANK_PAGE.length;
  return end;
}
