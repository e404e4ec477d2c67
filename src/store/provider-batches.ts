// Writing many whole providers in a few statements.
import type { NewProvider } from '../model/provider.ts';
import type { Transaction } from './session.ts';

/** A provider's parent must be in this batch or an earlier one. */
export async function insertProviders(transaction: Transaction, providers: readonly NewProvider[]): Promise<void> {
  const rowsOf = (make: (provider: NewProvider) => object[]): [string] => [JSON.stringify(providers.flatMap(make))];
  transaction.send(
    `INSERT INTO providers (uuid, name, parent_uuid, generation, state, labels, template)
     SELECT uuid, name, parent_uuid, generation, state, labels, template
     FROM json_populate_recordset(NULL::providers, $1)`,
    rowsOf(({ uuid, name, parentUuid, generation, state, labels, template }) => [
      { uuid, name, parent_uuid: parentUuid, generation, state, labels, template },
    ]),
  );
  transaction.send(
    'INSERT INTO inventories SELECT * FROM json_populate_recordset(NULL::inventories, $1)',
    rowsOf(({ uuid, inventories }) =>
      [...inventories].map(([name, inventory]) => ({ ...inventory, provider_uuid: uuid, resource_class: name })),
    ),
  );
  transaction.send(
    'INSERT INTO provider_traits SELECT * FROM json_populate_recordset(NULL::provider_traits, $1)',
    rowsOf(({ uuid, traits }) => [...traits].map((trait) => ({ provider_uuid: uuid, trait }))),
  );
  await transaction.query(
    'INSERT INTO provider_aggregates SELECT * FROM json_populate_recordset(NULL::provider_aggregates, $1)',
    rowsOf(({ uuid, aggregates }) => [...aggregates].map((each) => ({ provider_uuid: uuid, aggregate_uuid: each }))),
  );
}
