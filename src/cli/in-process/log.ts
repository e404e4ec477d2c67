import winston from 'winston';
import Transport from 'winston-transport';
import { printable } from '../../support/text.ts';
import { rememberingLast } from '../../support/time.ts';

const FORMATTED = Symbol.for('message');

const readable = winston.format.printf(({ level, message, ...fields }) => {
  const details = Object.entries(fields)
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => `${key}=${/^[\w.-]+$/.test(String(value)) ? String(value) : JSON.stringify(value)}`);
  return printable([new Date().toISOString().slice(11, 23), level.padEnd(5), message, ...details].join(' '));
});

const timestamp = rememberingLast((time) => time.toISOString(), 1);
const json = winston.format.printf(
  (entry) => `{"timestamp":"${timestamp(Date.now())}",${JSON.stringify(entry).slice(1)}`,
);

/** One line an event on standard output: readable on a terminal, JSON otherwise. */
export function createLog(level: string): winston.Logger {
  return winston.createLogger({
    level,
    format: process.stdout.isTTY ? readable : json,
    transports: [standardOutput()],
  });
}

/** The lines of one turn of the event loop go out in one write, since a write costs more than a claim's decision. */
function standardOutput(): Transport {
  let pending = '';
  const flush = (): void => {
    if (pending) process.stdout.write(pending);
    pending = '';
  };
  process.on('exit', flush);
  return new Transport({
    log: (entry: Record<symbol, string>, done: () => void): void => {
      if (!pending) setImmediate(flush);
      pending += `${entry[FORMATTED]}\n`;
      done();
    },
  });
}
