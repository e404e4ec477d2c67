// Rows without a header, as `psql -At` and `mysql -N` print them. A column is known by what it holds, or the file is
// refused: one that was passed over might have said that a server is deleted or moving.
import { Failure } from '../../support/failure.ts';
import { excerpt } from '../../support/text.ts';
import { canonicalUuid } from '../../support/uuid.ts';
import { isNull } from './columns.ts';
import { rowsUnder, type Line, type Row } from './rows.ts';
import { isDeletionMark, isServerState, isTaskState } from './states.ts';

export function headerlessRows(body: readonly Line[]): Row[] {
  const [first] = body;
  if (!first) return [];
  const roles = first.cells.map((_, index) =>
    roleOf(body.map(({ cells }) => cells[index]).filter((cell) => !isNull(cell)) as string[]),
  );
  // Naming it makes an empty last column count, if the file was cut where a task state began.
  const columns = roles.map((role, index) => {
    return role ?? (index === roles.length - 1 && !roles.includes('task_state') ? 'task_state' : 'empty');
  });
  const rows = rowsUnder(columns, body, `line ${first.number}`);
  const refuse = (why: string): Failure =>
    new Failure(`line ${first.number}: there is no header, and ${why}. Add a header that names the columns.`);
  const describe = (index: number): string =>
    `${index + 1} ("${excerpt(body.map(({ cells }) => cells[index]).find((cell) => !isNull(cell)) ?? '')}")`;
  if (roles.includes('unclear'))
    throw refuse(`column ${describe(roles.indexOf('unclear'))} may or may not say who is deleted or moving`);
  for (const role of ['uuid', 'host', 'task_state', 'vm_state'] as const) {
    const [one, other] = [roles.indexOf(role), roles.lastIndexOf(role)];
    if (one !== other)
      throw refuse(`either of the columns ${describe(one)} and ${describe(other)} could be the ${role}`);
  }
  return rows;
}

function roleOf(values: readonly string[]): 'uuid' | 'task_state' | 'vm_state' | 'unclear' | 'host' | undefined {
  if (values.length === 0) return undefined;
  if (values.some(canonicalUuid)) return 'uuid';
  if (values.every(isTaskState)) return 'task_state';
  if (values.every(isServerState)) return 'vm_state';
  const hasState = values.some((value) => isTaskState(value) || isServerState(value));
  return hasState || values.every(isDeletionMark) ? 'unclear' : 'host';
}
