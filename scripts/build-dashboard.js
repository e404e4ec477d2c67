// Bundles src/dashboard into dist/dashboard, which the server reads.
import { build } from 'esbuild';

await build({
  entryPoints: [
    { in: 'src/dashboard/main.tsx', out: 'app' },
    { in: 'src/dashboard/styles/index.css', out: 'app' },
    { in: 'src/dashboard/icon.svg', out: 'icon' },
  ],
  outdir: 'dist/dashboard',
  bundle: true,
  minify: true,
  format: 'esm',
  target: 'es2023',
  loader: { '.svg': 'copy' },
  alias: { 'csv-parse/sync': 'csv-parse/browser/esm/sync', 'csv-stringify/sync': 'csv-stringify/browser/esm/sync' },
  logLevel: 'warning',
});
