import type { Consumer } from '../model/consumer.ts';

/** A consumer that holds a server's old share while Nova moves it. No list of servers names one. */
export function isMigration({ type }: Consumer): boolean {
  return type === 'MIGRATION';
}
