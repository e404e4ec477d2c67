#!/usr/bin/env node
import { Command } from 'commander';
import { ApiError, NoServer } from '../client/transport.ts';
import { Failure } from '../model/failure.ts';
import { readPackageFile } from '../package-files.ts';
import { applyCommand } from './apply.ts';
import { auditCommand } from './audit.ts';
import { consumersCommand } from './consumers.ts';
import { dbCommand } from './db.ts';
import { demoCommand } from './demo.ts';
import { explainCommand } from './explain.ts';
import { exportCommand } from './export.ts';
import { headroomCommand } from './headroom.ts';
import { healCommand } from './heal.ts';
import { historyCommand } from './history.ts';
import { hostCommand } from './host.ts';
import { hostsCommand } from './hosts.ts';
import { importCommand } from './import.ts';
import { labelCommand } from './label.ts';
import { BERTH, warn } from './output.ts';
import { placeCommand } from './place.ts';
import { planCommand } from './plan.ts';
import { policyCommand } from './policy.ts';
import { releaseCommand } from './release.ts';
import { resilienceCommand } from './resilience.ts';
import { runCommand } from './run.ts';
import { serveCommand } from './serve.ts';
import { templateCommand } from './template.ts';
import { tokenCommand } from './token.ts';
import { usageCommand } from './usage.ts';
import { whoamiCommand } from './whoami.ts';

const GROUPS = {
  'Run:': [serveCommand, demoCommand, importCommand, dbCommand],
  'Look:': [hostsCommand, hostCommand, consumersCommand, usageCommand, historyCommand, explainCommand],
  'Change:': [applyCommand, exportCommand, labelCommand, policyCommand, templateCommand],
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

// A reader such as `head` may leave early, which is no fault.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
});

try {
  await program.parseAsync();
} catch (error) {
  if (!(error instanceof Failure)) throw error;
  warn(`berth: ${error.message}`);
  if (error instanceof NoServer) warn(`Start a server with "${BERTH} serve", or point to one with --url or BERTH_URL.`);
  if (error instanceof ApiError && error.status === 401)
    warn('Give a token with BERTH_TOKEN or --token. For Keystone, source an openrc file instead.');
  process.exitCode = error.exitCode;
}
