/** Time spent running, not waiting for lookups. */
export const RUNNING_MS = 1000;
/** QuickJS looks at the clock only between steps. Past this much running, the worker is ended from outside. */
export const STUCK_MS = 2500;
/** Running and waiting together. */
export const WALL_MS = 10_000;

export const MEMORY_MIB = 64;
export const STACK_KIB = 256;
export const LOOKUPS = 1000;
export const LOG_LINES = 100;
export const TEXT_CHARACTERS = 1000;

export const WORKERS = 4;
export const QUEUED_RUNS = 256;
