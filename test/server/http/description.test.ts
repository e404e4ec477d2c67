import { APIS } from '../../../src/server/http/app.ts';
import { RULE_NAMES } from '../../../src/server/http/auth/access.ts';

// Requests are validated with the description, and support/client.ts holds every answer in every test to it.
test.each(APIS.map((api) => [api.description.document.info.title, api]))(
  '%s describes exactly the routes served',
  (_, { description, routes }) => {
    const described = Object.entries(description.document.paths).flatMap(([path, item]) =>
      Object.entries(item)
        .filter(([key]) => key !== 'parameters')
        .map(
          ([method, { security }]) =>
            `${method.toUpperCase()} ${path} ${security?.length === 0 ? 'public' : 'guarded'}`,
        ),
    );
    const served = routes.map(({ method, path, rule }) => `${method} ${path} ${rule ? 'guarded' : 'public'}`);
    expect(served.toSorted()).toEqual(described.toSorted());
  },
);

test('every access rule guards a route, or one field of it', () => {
  const used = new Set(APIS.flatMap(({ routes }) => routes.flatMap(({ rule }) => rule ?? [])));
  expect([...used, 'berth:steps:force', 'berth:quotas:update'].toSorted()).toEqual(RULE_NAMES.toSorted());
});
