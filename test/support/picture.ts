import { must } from './ledger.ts';

/** Everything that Placement's API shows, by path, with lists sorted. Consumers come with their Last-Modified. */
export async function pictureOf(api) {
  const picture = {};
  const read = async (path) => (picture[path] = sorted(await must(api.get(path))));
  await Promise.all(['/traits', '/resource_classes'].map(read));
  for (const { uuid } of (await read('/resource_providers')).resource_providers) {
    const parts = ['allocations', 'inventories', 'traits', 'aggregates', 'usages'];
    const [{ allocations }] = await Promise.all(parts.map((part) => read(`/resource_providers/${uuid}/${part}`)));
    for (const consumer of Object.keys(allocations)) {
      const { body, headers } = await api.get(`/allocations/${consumer}`);
      picture[consumer] = { ...body, modified: headers['last-modified'] };
      await read(`/usages?project_id=${encodeURIComponent(body.project_id)}`);
    }
  }
  return picture;
}

const keyOf = (item) => item.name ?? item;
const sorted = (body) =>
  Object.fromEntries(
    Object.entries(body).map(([key, value]) => [
      key,
      Array.isArray(value) ? value.toSorted((a, b) => keyOf(a).localeCompare(keyOf(b))) : value,
    ]),
  );
