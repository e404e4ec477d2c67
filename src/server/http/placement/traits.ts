import { Refusal } from '../../../core/ledger/refusal.ts';
import { nameNotFound } from '../../../core/ledger/refusals.ts';
import { excerpt } from '../../../support/text.ts';
import { addNames, deleteName } from '../../operations/providers/names.ts';
import { route } from '../route.ts';

const CUSTOM_TRAIT = /^CUSTOM_[A-Z0-9_]{1,248}$/;

export const traitRoutes = [
  route('GET /traits', 'placement:traits:list', async (call) => {
    const query = call.query();
    const matches = parseNameFilter(query.last('name'));
    const associated = parseAssociated(query.last('associated'));
    const fleet = await call.service.mirror.current();
    const traits = [...fleet.vocabulary.trait.keys()].filter(
      (name) => matches(name) && (associated === undefined || associated === fleet.byTrait.rootsWith(name).size > 0),
    );
    return { body: { traits } };
  }),

  route('GET /traits/{name}', 'placement:traits:show', async ({ service, param }) => {
    const modifiedAtMs = (await service.mirror.current()).vocabulary.trait.get(param('name'));
    if (modifiedAtMs === undefined) throw nameNotFound('trait', param('name'));
    return { status: 204, modifiedAtMs };
  }),

  route('PUT /traits/{name}', 'placement:traits:update', async ({ service, author, param }) => {
    const name = param('name');
    if (!CUSTOM_TRAIT.test(name)) {
      throw new Refusal(
        400,
        'The trait is invalid. A valid trait must be no longer than 255 characters, start with the prefix "CUSTOM_" ' +
          `and use following characters: "A"-"Z", "0"-"9" and "_". Got name: ${excerpt(name)}`,
      );
    }
    const created = await addNames(service.database, author, 'trait', [name]);
    return { status: created ? 201 : 204, location: `/traits/${name}`, modifiedAtMs: Date.now() };
  }),

  route('DELETE /traits/{name}', 'placement:traits:delete', async ({ service, author, param }) => {
    await deleteName(service.database, author, 'trait', param('name'));
    return { status: 204 };
  }),
];

function parseNameFilter(value: string | undefined): (name: string) => boolean {
  if (value === undefined) return () => true;
  const operand = value.slice(value.indexOf(':') + 1);
  if (value.startsWith('startswith:')) return (name) => name.startsWith(operand);
  const listed = new Set(operand.split(','));
  if (value.startsWith('in:')) return (name) => listed.has(name);
  throw new Refusal(
    400,
    'Badly formatted name parameter. Expected name query string parameter in form: ' +
      `?name=[in|startswith]:[name1,name2|prefix]. Got: "${excerpt(value)}"`,
  );
}

function parseAssociated(value: string | undefined): boolean | undefined {
  if (value === undefined) return undefined;
  if (/^(true|false)$/i.test(value)) return value.toLowerCase() === 'true';
  throw new Refusal(400, 'The query parameter "associated" only accepts "true" or "false"');
}
