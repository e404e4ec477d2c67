// What must be so at a pause, when no step is open and no command is running.
import { PROVIDERS } from '../claims/fleet.js';
import { QUOTA_HOSTS } from '../quotas.js';
import { CHECKS } from '../verdicts.js';
import { CLASS, PROJECT, requestOf } from './fleet.js';

export function checkTables(verdicts, ledger, stored, hostStates) {
  const rows = [...stored.consumers].filter(([, { project }]) => project === PROJECT);
  for (const uuid of new Set([...rows.map(([key]) => key), ...ledger.shares.keys()])) {
    const share = ledger.shares.get(uuid);
    const expected = share && { [share.host]: { [CLASS]: requestOf(share.consumer).size } };
    verdicts.compare(CHECKS.tables, uuid, stored.consumers.get(uuid)?.holdings, expected);
  }
  const statesOf = (hosts) => Object.fromEntries(hosts.map(({ uuid, state }) => [uuid, state]));
  const own = hostStates.filter(({ uuid }) => !PROVIDERS.includes(uuid) && !QUOTA_HOSTS.includes(uuid));
  verdicts.compare(CHECKS.tables, "the hosts' states", statesOf(own), statesOf([...ledger.hosts.values()]));
}

export function checkNothingLeft(verdicts, ledger, machines) {
  for (const [uuid, { role, consumer }] of ledger.shares) {
    if (role === 'hold') verdicts.report(CHECKS.holds, `${uuid} is left for ${consumer}, and no step is open`);
    if (role === 'migration') verdicts.report(CHECKS.consumers, `${uuid} still holds a share for ${consumer}`);
  }
  for (const uuid of machines) {
    if (!ledger.hosts.has(uuid)) verdicts.report(CHECKS.machines, `the machine of ${uuid} runs without a host`);
  }
  for (const { uuid, state } of ledger.startedHosts()) {
    // A host is marked down if a claim lands on it while its machine stops.
    if (state !== 'down' && !machines.has(uuid))
      verdicts.report(CHECKS.machines, `${uuid} is ${state} without a machine`);
  }
}
