// What passes between the main thread and a worker.
import type { MessagePort } from 'node:worker_threads';
import type { CandidatePage, LogLine, ScriptRequest } from '../../core/scheduling/script-contract.ts';

export interface Input extends CandidatePage {
  readonly request: ScriptRequest;
}

export interface Job {
  readonly source: string;
  /** An `Input` as JSON, which is copied in one piece. Without it, the source is only checked. */
  readonly input?: string;
}

export type Question =
  | { readonly lookup: 'candidates'; readonly all: boolean }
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
