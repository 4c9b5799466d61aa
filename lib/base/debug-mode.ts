// Imports nothing, because source maps apply only to modules that are loaded after they are switched on.

const STACK_FRAMES = 50;

export function isDebugging(): boolean {
  return process.env.LEMNOS_DEBUG === '1';
}

/** Makes this process's stacks name the TypeScript source. Reading the maps is slow, so it is not the default. */
export function enableSourceMaps(): void {
  process.setSourceMapsEnabled(true);
  Error.stackTraceLimit = STACK_FRAMES;
}

/** The Node flags that do the same for a child process, when debugging. */
export function debugFlags(): string[] {
  return isDebugging() ? ['--enable-source-maps', `--stack-trace-limit=${STACK_FRAMES}`] : [];
}
