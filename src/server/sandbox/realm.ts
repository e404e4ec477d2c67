import type { QuickJSContext, QuickJSHandle } from 'quickjs-emscripten';
import { binaryJson } from './binary-json.ts';
import type { BuiltIns } from './built-ins.ts';
import { stockBytes } from './candidates.ts';
import type { Engine, Image } from './engine.ts';
import { crashed, outOfMemory, outOfTime, SCRIPT_FILE } from './faults.ts';
import { STACK_KIB } from './limits.ts';
import type { Input, Job } from './messages.ts';
import { PRELUDE } from './prelude.ts';

const NO_FUNCTION = 'The script must define the function instance_placement(request, candidate_members).';
const NOT_SYNCHRONOUS =
  'The script must be synchronous, as the built-ins are: no async functions, promises or function* instance_placement.';

type Result = ReturnType<QuickJSContext['evalCode']>;

/** A QuickJS runtime with the built-ins defined. Its memory is put back after each job, so nothing passes to the next. */
export class Realm {
  readonly #engine: Engine;
  readonly #context: QuickJSContext;
  readonly #prelude: QuickJSHandle;
  #image: Image;
  #savedStock: ArrayBuffer | undefined;
  #isStockUsed = false;
  #builtIns: BuiltIns | undefined;
  #source = '';
  #broken = false;

  constructor(engine: Engine) {
    this.#engine = engine;
    const context = (this.#context = engine.quickjs.newContext());
    context.runtime.setMaxStackSize(STACK_KIB * 1024);
    context.runtime.setInterruptHandler(
      () => this.#builtIns && (this.#builtIns.refused || this.#overrun('') !== undefined),
    );
    const host = context.newFunction('host', (name, argument, stack) => {
      const text = context.getString.bind(context);
      const answer = this.#builtIns?.call(text(name), text(argument), text(stack));
      return this.#decode(binaryJson(answer));
    });
    const install = context.evalCode(PRELUDE, 'prelude', { type: 'global' }).unwrap();
    this.#prelude = context.callFunction(install, context.undefined, host).unwrap();
    this.#image = engine.save();
  }

  /** Leaves the target or the refusal in `builtIns`. */
  run(job: Job, builtIns: BuiltIns): void {
    this.#builtIns = builtIns;
    this.#source = job.source;
    try {
      const refusal = this.#evaluate(job, builtIns) ?? this.#overrun('');
      if (refusal !== undefined) builtIns.refuse(refusal);
    } catch (error) {
      // QuickJS itself gave way, so its stack cannot be trusted.
      this.#broken = true;
      builtIns.refuse(this.#overrun('') ?? crashed(String(error), ''));
    }
  }

  /** False if the engine is not fit for another job. */
  reset(): boolean {
    if (this.#broken || this.#engine.bloated()) return false;
    this.#builtIns = undefined;
    this.#image.restore();
    if (this.#isStockUsed && this.#savedStock !== stockBytes()) {
      this.#image.wipeRest();
      this.#putStock();
      this.#savedStock = stockBytes();
      this.#image = this.#engine.save();
    }
    this.#isStockUsed = false;
    return !this.#engine.bloated();
  }

  #putStock(): void {
    if (this.#savedStock === stockBytes()) return;
    // The old one goes first, so that memory never holds both.
    this.#context.setProp(this.#prelude, 'stock', this.#context.undefined);
    this.#decode(stockBytes()).consume((stock) => this.#context.setProp(this.#prelude, 'stock', stock));
  }

  #evaluate({ source, input }: Job, builtIns: BuiltIns): string | undefined {
    const loaded = this.#context.evalCode(source, SCRIPT_FILE, { type: 'global' });
    if (loaded.error) return this.#explain(loaded.error);
    const kind = this.#text(this.#call('kind'));
    if (kind !== 'Function') return this.#overrun('') ?? (kind === '' ? NO_FUNCTION : NOT_SYNCHRONOUS);
    if (input) {
      builtIns.begin(JSON.parse(input) as Input, () => {
        this.#isStockUsed = true;
        this.#putStock();
      });
      const placed = this.#call('place');
      if (placed.error) return this.#explain(placed.error);
      if (this.#text(placed) === 'promise') return NOT_SYNCHRONOUS;
    }
    return this.#context.runtime.hasPendingJob() ? NOT_SYNCHRONOUS : undefined;
  }

  #explain(error: QuickJSHandle): string {
    const stack = this.#text(this.#call('stack', error));
    return this.#overrun(stack) ?? crashed(this.#text(this.#call('show', error)), stack);
  }

  #overrun(stack: string): string | undefined {
    if (this.#engine.outOfMemory()) return outOfMemory(stack);
    return this.#builtIns?.outOfTime ? outOfTime(stack, this.#source) : undefined;
  }

  #call(name: 'kind' | 'place' | 'show' | 'stack', ...values: QuickJSHandle[]): Result {
    return this.#context.callMethod(this.#prelude, name, values);
  }

  #decode(bytes: ArrayBuffer): QuickJSHandle {
    return this.#context.newArrayBuffer(bytes).consume((buffer) => this.#context.decodeBinaryJSON(buffer));
  }

  #text(result: Result): string {
    return result.error ? '' : this.#context.getString(result.value);
  }
}
