import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';

/** It is removed with the run's own folder. This file uses none of jest's globals, since .ci/installs.js loads it too. */
export const scratchFolder = () => mkdtempSync(join(process.env.BERTH_TEST_SCRATCH, 'folder-'));
