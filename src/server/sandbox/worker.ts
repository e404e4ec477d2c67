// A worker thread's entry point: takes jobs from a Thread, one at a time.
import { on } from 'node:events';
import { parentPort, receiveMessageOnPort, workerData } from 'node:worker_threads';
import { BuiltIns } from './built-ins.ts';
import { startEngine } from './engine.ts';
import type { Answer, AnswerLine, Job, Question, Report } from './messages.ts';
import { Realm } from './realm.ts';

if (!parentPort) throw new Error('This module runs only in a worker thread.');
const parent = parentPort;
const { port, answered } = workerData as AnswerLine;

function report(message: Report): void {
  parent.postMessage(message, []);
}

function ask(question: Question, meanwhile?: () => void): Answer {
  Atomics.store(answered, 0, 0);
  report({ kind: 'question', question });
  let answer;
  try {
    meanwhile?.();
  } finally {
    // The notification for the previous answer can arrive late, and wake this wait early.
    while (Atomics.load(answered, 0) === 0) Atomics.wait(answered, 0, 0);
    answer = receiveMessageOnPort(port)?.message as string;
  }
  return JSON.parse(answer) as Answer;
}

let realm = new Realm(await startEngine());

for await (const [job] of on(parent, 'message') as AsyncIterable<[Job]>) {
  report({ kind: 'started' });
  const builtIns = new BuiltIns({ report, ask });
  realm.run(job, builtIns);
  report({ kind: 'done', target: builtIns.target });
  // Done after the report, so that the caller does not wait for it.
  if (!realm.reset()) realm = new Realm(await startEngine());
}
