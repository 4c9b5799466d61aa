/** The environment variable that carries `HookSettings`, as JSON, to the processes of a check. */
export const SETTINGS_VARIABLE = 'LEMNOS_TEST_HOOK';

export interface HookSettings {
  /** Where each runner writes its report. */
  folder: string;
  /** The part of NODE_OPTIONS that loads the hook. */
  flag: string;
  /** Absolute paths of the test files to run alone. */
  only: string[];
}

/** The hook tells vitest's reporter where to write through this key of `globalThis`. */
export const REPORT_PATH = Symbol.for('lemnos.reportPath');
