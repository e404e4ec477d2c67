// Builds dist/. An install from git runs this in a bare clone, without the compiler, so fetch that first.
import { execSync } from 'node:child_process';
import { existsSync } from 'node:fs';

const run = (command) => execSync(command, { stdio: 'inherit' });
if (!existsSync('node_modules/typescript')) run('npm ci --global=false --prefix . --include=dev --ignore-scripts');
run('npm run build --global=false --prefix .');
