// A placement script for a fleet that projects share. Set it with:
//
//   berth policy set FILE --script examples/placement-script.js
//
// Consumer labels                               Project labels
//   owner   required                              cpus             the CPUs that it may pin, such as 0-63,128-191
//   cpus    pinned CPUs, such as 0-3,130          memory-per-host  the most it may hold on a host, such as 64GiB
//
// It picks the host with the least free memory that passes every check.

const MIB = 1024 ** 2;
const UNIT_PREFIXES = ['', 'k', 'm', 'g', 't', 'p'];
const LOOKUPS_BY_HOST = 50;

// oxlint-disable-next-line no-unused-vars -- Berth calls it.
function instance_placement(request, candidate_members) {
  if (!request.labels.owner) {
    fail(`Consumer ${request.name} needs the label "owner", naming who is responsible for it, such as owner=alice.`);
  }
  const checks = checksFor(request, get_project(request.project));
  const removed = checks.map(() => 0);

  for (const host of bestFitFirst(candidate_members)) {
    const failed = checks.findIndex((check) => !check.passes(host.server_name));
    if (failed === -1) {
      set_target(host.server_name);
      return;
    }
    removed[failed]++;
  }
  const reasons = checks.map((check, index) => `${removed[index]} ${check.reason}`);
  fail(`No host qualifies. Of ${candidate_members.length} checked: ${reasons.join('; ')}.`);
}

// The request takes as much from any host, so the least free now is the least free afterwards.
// The best host usually passes, and finding it costs far less than sorting them all.
function* bestFitFirst(hosts) {
  const byFit = (a, b) => (a.free.MEMORY_MB ?? 0) - (b.free.MEMORY_MB ?? 0) || (a.server_name < b.server_name ? -1 : 1);
  yield hosts.reduce((best, host) => (byFit(host, best) < 0 ? host : best));
  yield* hosts.toSorted(byFit).slice(1);
}

function checksFor(request, project) {
  const projectInstancesOn = instanceFinder({ project: request.project });
  const checks = [ownerCheck(request, projectInstancesOn)];
  if ('memory-per-host' in project.labels) checks.push(memoryCheck(request, project, projectInstancesOn));
  if ('cpus' in request.labels) checks.push(cpuCheck(request, project, instanceFinder({})));
  return checks;
}

function ownerCheck(request, instancesOn) {
  const sameOwner = ({ labels }) => !labels.owner || labels.owner === request.labels.owner;
  return {
    reason: 'held by another owner in the project',
    passes: (host) => instancesOn(host).every(sameOwner),
  };
}

function memoryCheck(request, project, instancesOn) {
  const label = project.labels['memory-per-host'];
  const capBytes = parseBytes(label, `project ${project.name}`);
  const addBytes = (sum, { resources }) => sum + (resources.MEMORY_MB ?? 0) * MIB;
  return {
    reason: `would pass the project's memory-per-host of ${label}`,
    passes: (host) => [request, ...instancesOn(host)].reduce(addBytes, 0) <= capBytes,
  };
}

function cpuCheck(request, project, instancesOn) {
  const wanted = parseCpus(request.labels.cpus, `consumer ${request.name}`);
  if ('cpus' in project.labels) {
    const allowed = parseCpus(project.labels.cpus, `project ${project.name}`);
    if (!wanted.every(([first, last]) => allowed.some(([from, to]) => from <= first && last <= to))) {
      fail(`CPUs ${request.labels.cpus} are not all in the set of project ${project.name}, ${project.labels.cpus}.`);
    }
  }
  const overlaps = ([from, to]) => wanted.some(([first, last]) => from <= last && first <= to);
  const clashes = ({ name, labels }) => 'cpus' in labels && parseCpus(labels.cpus, `consumer ${name}`).some(overlaps);
  return {
    reason: `with some of CPUs ${request.labels.cpus} already pinned`,
    passes: (host) => !instancesOn(host).some(clashes),
  };
}

// The first host usually passes, so ask host by host. A long walk asks once for all, to stay in the limit on lookups.
function instanceFinder(filter) {
  let byHost = new Map();
  let complete = false;
  return (location) => {
    if (complete || byHost.has(location)) return byHost.get(location) ?? [];
    complete = byHost.size === LOOKUPS_BY_HOST;
    if (complete) byHost = Map.groupBy(get_instances(filter), (instance) => instance.location);
    else byHost.set(location, get_instances({ ...filter, location }));
    return byHost.get(location) ?? [];
  };
}

// "4-7,0-3,130" gives [[0, 7], [130, 130]]. Ranges are never expanded, so a huge one costs nothing.
function parseCpus(text, holder) {
  const ranges = text.split(',').map((part) => {
    const [, first, last = first] = /^(\d{1,15})(?:\s*-\s*(\d{1,15}))?$/.exec(part.trim()) ?? [];
    if (first === undefined || Number(first) > Number(last)) {
      fail(`The label "cpus" of ${holder} is "${text}". Write CPU numbers and rising ranges, such as 0-3,130.`);
    }
    return [Number(first), Number(last)];
  });
  const merged = [];
  for (const [first, last] of ranges.toSorted((a, b) => a[0] - b[0])) {
    const previous = merged.at(-1);
    if (previous && first <= previous[1] + 1) previous[1] = Math.max(previous[1], last);
    else merged.push([first, last]);
  }
  return merged;
}

// A GB is 1000^3 bytes, and a GiB 1024^3.
function parseBytes(text, holder) {
  const match = /^(\d+(?:\.\d+)?)\s*(?:([kmgtp])(i)?)?b$/.exec(text.trim().toLowerCase());
  if (!match) {
    fail(`The label "memory-per-host" of ${holder} is "${text}". Write a size with its unit, such as 64GiB or 64GB.`);
  }
  const [, amount, prefix = '', binary] = match;
  return Math.round(Number(amount) * (binary ? 1024 : 1000) ** UNIT_PREFIXES.indexOf(prefix));
}
