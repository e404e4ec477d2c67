import winston from 'winston';
import { printable } from '../model/text.ts';

const readable = winston.format.printf(({ level, message, ...fields }) => {
  const details = Object.entries(fields)
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => `${key}=${/^[\w.-]+$/.test(String(value)) ? String(value) : JSON.stringify(value)}`);
  return printable([new Date().toISOString().slice(11, 23), level.padEnd(5), message, ...details].join(' '));
});

const json = winston.format.printf((entry) => JSON.stringify({ timestamp: new Date().toISOString(), ...entry }));

/** One line an event on standard output: readable on a terminal, JSON otherwise. */
export function createLog(level: string): winston.Logger {
  return winston.createLogger({
    level,
    format: process.stdout.isTTY ? readable : json,
    transports: [new winston.transports.Console()],
  });
}
