// `npm test` starts the command some 500 times, and two thirds of each start goes on finding and reading modules.
// So it runs a bundle of dist/. Every other check runs dist/ itself.
import { rmSync } from 'node:fs';
import { build } from 'esbuild';

/** As deep as dist/cli/, since the code finds the package's files from there. */
const FOLDER = 'test/.bundle';

/** knex names them, and never loads them. */
const OTHER_DRIVERS = ['*sqlite3', 'mysql*', 'mariadb*', 'oracledb', 'tedious', 'pg-query-stream'];

export async function bundle() {
  rmSync(FOLDER, { recursive: true, force: true });
  await build({
    entryPoints: { main: 'dist/cli/main.js', worker: 'dist/server/sandbox/worker.js' },
    outdir: FOLDER,
    bundle: true,
    splitting: true,
    platform: 'node',
    format: 'esm',
    external: ['@electric-sql/pglite', 'quickjs-emscripten', 'fs-native-extensions', ...OTHER_DRIVERS],
    banner: { js: "const require = (await import('node:module')).createRequire(import.meta.url);" },
  });
}
