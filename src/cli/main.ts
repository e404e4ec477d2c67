#!/usr/bin/env node
import { Command } from 'commander';
import { isExpected } from '../frontend/errors.ts';
import { Failure } from '../support/failure.ts';
import { readPackageFile } from '../support/package-files.ts';
import { applyCommand } from './commands/apply.ts';
import { auditCommand } from './commands/audit.ts';
import { consumersCommand } from './commands/consumers.ts';
import { dbCommand } from './commands/db.ts';
import { demoCommand } from './commands/demo.ts';
import { eventsCommand } from './commands/events.ts';
import { explainCommand } from './commands/explain.ts';
import { exportCommand } from './commands/export.ts';
import { headroomCommand } from './commands/headroom.ts';
import { healCommand } from './commands/heal.ts';
import { historyCommand } from './commands/history.ts';
import { hostCommand } from './commands/host.ts';
import { hostsCommand } from './commands/hosts.ts';
import { importCommand } from './commands/import.ts';
import { labelCommand } from './commands/label.ts';
import { placeCommand } from './commands/place.ts';
import { planCommand } from './commands/plan.ts';
import { policyCommand } from './commands/policy.ts';
import { projectsCommand } from './commands/projects.ts';
import { quotaCommand } from './commands/quota.ts';
import { releaseCommand } from './commands/release.ts';
import { resilienceCommand } from './commands/resilience.ts';
import { runCommand } from './commands/run.ts';
import { serveCommand } from './commands/serve.ts';
import { sourceCommand } from './commands/source.ts';
import { syncCommand } from './commands/sync.ts';
import { templateCommand } from './commands/template.ts';
import { tokenCommand } from './commands/token.ts';
import { usageCommand } from './commands/usage.ts';
import { whoamiCommand } from './commands/whoami.ts';
import { printFailure, printUsageError } from './output/print-failure.ts';

const GROUPS = {
  'Run:': [serveCommand, demoCommand, importCommand, dbCommand],
  'Look:': [
    hostsCommand,
    hostCommand,
    consumersCommand,
    projectsCommand,
    usageCommand,
    historyCommand,
    eventsCommand,
    explainCommand,
  ],
  'Change:': [
    syncCommand,
    sourceCommand,
    applyCommand,
    exportCommand,
    labelCommand,
    policyCommand,
    quotaCommand,
    templateCommand,
  ],
  'Place and plan:': [placeCommand, releaseCommand, planCommand, runCommand, resilienceCommand, headroomCommand],
  'Mend:': [auditCommand, healCommand],
  'Access:': [tokenCommand, whoamiCommand],
};

const { version, description } = JSON.parse(readPackageFile('package.json')) as {
  version: string;
  description: string;
};
const program = new Command('berth').description(description).version(version).helpCommand(false);
for (const [heading, commands] of Object.entries(GROUPS))
  for (const create of commands) program.addCommand(create().helpGroup(heading));
reportUsageErrors(program);

function reportUsageErrors(command: Command): void {
  command.configureOutput({ outputError: printUsageError }).commands.forEach(reportUsageErrors);
}

// A reader such as `head` may leave early, which is no fault.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
});

try {
  await program.parseAsync();
} catch (error) {
  if (!isExpected(error)) throw error;
  printFailure(error);
  process.exitCode = error instanceof Failure ? error.exitCode : 1;
}
