// What passes between the main thread and a worker.
import type { MessagePort } from 'node:worker_threads';
import type { LogLine } from '../../core/scheduling/script-contract.ts';

/** Values cross as JSON, which is copied in one piece and which QuickJS reads natively. */
export interface Input {
  /** The request, and each candidate's name and free resources. */
  readonly call: string;
  /** Each candidate's labels. They are most of the bytes, so they enter QuickJS only if the script reads them. */
  readonly labels: string;
  readonly names: readonly string[];
}

export interface Job {
  readonly source: string;
  /** Without it, the source is only checked. */
  readonly input?: Input;
}

export type Question =
  | { readonly lookup: 'project' | 'hostResources'; readonly name: string }
  | { readonly lookup: 'instances'; readonly filter: { project?: string; location?: string } };

/** Crosses as JSON. A built-in returns the value, or throws. */
export interface Answer {
  readonly value?: unknown;
  readonly error?: string;
  readonly typeError?: string;
}

/** Log lines and refusals are sent as they happen, so that they outlive a worker that has to be ended. */
export type Report =
  | { readonly kind: 'started' }
  | { readonly kind: 'log'; readonly line: LogLine }
  | { readonly kind: 'question'; readonly question: Question }
  | { readonly kind: 'refused'; readonly refusal: string }
  | { readonly kind: 'done'; readonly target: string | undefined };

/** How a blocked worker is answered: a message on the port, and then a 1 in `answered`. */
export interface AnswerLine {
  readonly port: MessagePort;
  readonly answered: Int32Array;
}
