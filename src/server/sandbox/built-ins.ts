import type { LogLine, ScriptRequest } from '../../core/scheduling/script-contract.ts';
import { excerpt } from '../../support/text.ts';
import { Candidates } from './candidates.ts';
import { bounded, notACandidate, tooManyLookups } from './faults.ts';
import { LOG_LINES, LOOKUPS, RUNNING_MS } from './limits.ts';
import type { Answer, Input, Question, Report } from './messages.ts';
import type { PackedPage } from './stock.ts';

const NAME_CHARACTERS = 255;
const LOG_LEVELS: Readonly<Record<string, LogLine['level']>> = {
  log_info: 'info',
  log_warn: 'warn',
  log_error: 'error',
};

const NOTHING: Answer = {};
const ENDED: Answer = { error: 'The script has ended.' };

export interface MainThread {
  readonly report: (report: Report) => void;
  /** Blocks until the main thread answers. `meanwhile` runs once the question is sent. */
  readonly ask: (question: Question, meanwhile?: () => void) => Answer;
}

/** What the built-ins do during one run, and what they have decided, out of the script's reach. */
export class BuiltIns {
  target: string | undefined;
  refused = false;
  readonly #main: MainThread;
  /** Unset while the top level runs, so that a check sees the same top level as a placement does. */
  #input: { readonly request: ScriptRequest; readonly candidates: Candidates } | undefined;
  #deadline = performance.now() + RUNNING_MS;
  #lookups = 0;
  #logLines = 0;

  constructor(main: MainThread) {
    this.#main = main;
  }

  get outOfTime(): boolean {
    return performance.now() > this.#deadline;
  }

  /** Called once the top level has run. */
  begin({ request, ...first }: Input, putStock: () => void): void {
    const candidates = new Candidates(
      first,
      (all) => this.#wait({ lookup: 'candidates', all }, all ? putStock : undefined).value as PackedPage,
    );
    this.#input = { request, candidates };
  }

  /** The first refusal stands. */
  refuse(refusal: string): void {
    if (!this.refused) this.#main.report({ kind: 'refused', refusal });
    this.refused = true;
  }

  /** `argument` is JSON, or empty for undefined. */
  call(name: string, argument: string, stack: string): Answer {
    // A script can catch the error that ends it. Until the next interrupt, nothing that it does has any effect.
    if (this.refused) return ENDED;
    const value: unknown = argument === '' ? undefined : JSON.parse(argument);
    const level = LOG_LEVELS[name];
    if (level) return this.#log(level, String(value));
    if (name === 'fail') return this.#end(bounded(String(value)) || 'The script called fail() without a message.');
    if (name === 'seed') return { value: { a: seed(), b: seed(), c: seed(), d: seed() } };
    if (!this.#input) return typeError(`${name} can be called only while instance_placement runs.`);
    const { request, candidates } = this.#input;
    if (name === 'request') return { value: request };
    if (name === 'candidates' || name === 'labels') {
      const { from, count, all } = value as { from: number; count: number; all: boolean };
      return { value: name === 'labels' ? candidates.labelsFrom(from, count) : candidates.from(from, all) };
    }
    if (name === 'set_target') {
      this.target = candidates.includes(value) ? value : undefined;
      return this.target === undefined ? this.#end(notACandidate(quote(argument), stack)) : NOTHING;
    }
    const question = toQuestion(name, value);
    if (question) return this.#lookUp(question, stack);
    const expected = name === 'get_instances' ? '{project, location}, each a name or left out' : 'a name';
    return typeError(`${name} takes ${expected}, not ${quote(argument)}.`);
  }

  #end(refusal: string): Answer {
    this.refuse(refusal);
    return ENDED;
  }

  #log(level: LogLine['level'], message: string): Answer {
    this.#logLines++;
    if (this.#logLines <= LOG_LINES) this.#main.report({ kind: 'log', line: { level, message: bounded(message) } });
    if (this.#logLines === LOG_LINES + 1) {
      const notice = `The script logged more than ${LOG_LINES} lines; the rest are left out.`;
      this.#main.report({ kind: 'log', line: { level: 'warn', message: notice } });
    }
    return NOTHING;
  }

  #lookUp(question: Question, stack: string): Answer {
    return ++this.#lookups > LOOKUPS ? this.#end(tooManyLookups(stack)) : this.#wait(question);
  }

  #wait(question: Question, meanwhile?: () => void): Answer {
    const askedAt = performance.now();
    const answer = this.#main.ask(question, meanwhile);
    this.#deadline += performance.now() - askedAt;
    return answer;
  }
}

function seed(): number {
  return Math.floor(Math.random() * 2 ** 32);
}

function toQuestion(builtIn: string, value: unknown): Question | undefined {
  if (builtIn !== 'get_instances') {
    return isName(value) ? { lookup: builtIn === 'get_project' ? 'project' : 'hostResources', name: value } : undefined;
  }
  const filter = value === undefined ? {} : value;
  if (typeof filter !== 'object' || filter === null || Array.isArray(filter)) return undefined;
  const valid = Object.entries(filter).every(([key, name]) => ['project', 'location'].includes(key) && isName(name));
  return valid ? { lookup: 'instances', filter } : undefined;
}

/** PostgreSQL takes no NUL, and would turn a script's slip into a server error. */
function isName(value: unknown): value is string {
  return typeof value === 'string' && value !== '' && value.length <= NAME_CHARACTERS && !value.includes('\0');
}

function quote(argument: string): string {
  return excerpt(argument) || 'undefined';
}

function typeError(message: string): Answer {
  return { typeError: message };
}
