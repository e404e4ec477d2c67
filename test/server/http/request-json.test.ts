import { checkedRequest } from '../../../src/server/http/berth/request-json.ts';

test('a flavour is parsed once, but a request that is large with its counts spelt out is not kept', () => {
  const required = Array.from({ length: 20 }, (_, at) => `CUSTOM_T${at}`);
  const request = (count) => ({ resources_a: { VCPU: 1 }, required_a: required, count_a: count, group_policy: 'none' });
  expect(checkedRequest(request(2))).toBe(checkedRequest(request(2)));
  expect(checkedRequest(request(64))).not.toBe(checkedRequest(request(64)));
});
