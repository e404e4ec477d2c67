// What a run did, as lines of text.
import { FAULTS } from './faults.js';
import { outcomeOf } from './history.js';
import { KINDS } from './writes.js';

const COLUMNS = {
  acknowledged: (write) => outcomeOf(write) === 'acknowledged',
  refused: (write) => outcomeOf(write) === 'refused',
  'unknown, whole': (write) => outcomeOf(write) === 'unknown' && write.committed,
  'unknown, absent': (write) => outcomeOf(write) === 'unknown' && !write.committed,
};

const row = (label, cells) => label.padEnd(20) + cells.map((cell) => `${cell}`.padStart(17)).join('');
const count = (list, test) => list.filter(test).length;
const outcomes = (writes) => Object.values(COLUMNS).map((test) => count(writes, test));

export function summarise({ writes, reads, faults }) {
  const answered = reads.filter(({ seen }) => seen !== undefined);
  return [
    row('operations', Object.keys(COLUMNS)),
    ...Object.values(KINDS).map((kind) => row(kind, outcomes(writes.filter((write) => write.kind === kind)))),
    row(`all ${writes.length}`, outcomes(writes)),
    '',
    `${count(writes, ({ lackedRoom }) => lackedRoom)} refusals were for lack of room.`,
    `${answered.length} reads were checked, ${count(answered, ({ crossed }) => crossed)} of them straight after ` +
      `a write to the other replica. ${reads.length - answered.length} more got 503 or no answer.`,
    '',
    `${faults.length} faults`,
    ...FAULTS.map(({ kind }) => `${`${count(faults, (fault) => fault.kind === kind)}`.padStart(5)}  ${kind}`),
  ];
}
