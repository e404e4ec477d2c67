#!/usr/bin/env node
import { Command } from 'commander';
import { Failure } from '../model/failure.ts';
import { printable } from '../model/text.ts';
import { readPackageFile } from '../package-files.ts';
import { dbCommand } from './db.ts';
import { serveCommand } from './serve.ts';

const { version, description } = JSON.parse(readPackageFile('package.json')) as {
  version: string;
  description: string;
};
const program = new Command('berth').description(description).version(version);
for (const command of [serveCommand(), dbCommand()]) program.addCommand(command);

try {
  await program.parseAsync();
} catch (error) {
  if (!(error instanceof Failure)) throw error;
  console.error(`berth: ${printable(error.message)}`);
  process.exitCode = 1;
}
