// What passes between Lemnos and the driver, as JSON on the driver's stdin and stdout.
import type { BrowserConfig } from '../../base/config-schema.ts';
import type { Scene } from './path.ts';

/** The most faults that one visit notes. */
export const MAX_FAULTS = 200;

export interface DriverRequest {
  settings: BrowserConfig;
  /** Without any, the driver only finds out whether the browser starts. */
  scenes: Scene[];
  /** How long a step waits for its element. */
  stepMs: number;
}

/** Something that went wrong in a page. */
export interface Fault {
  /** `outside` is a request to an origin that is not allowed, which is reported and fails nothing. */
  kind: 'load' | 'console' | 'outside';
  /** Without the port, so that two visits can be compared. */
  text: string;
  /** The path of the page that was open. */
  page: string;
}

export interface SceneResult {
  /** A PNG image: in base64 from the driver, and its file's name once it is saved. */
  screenshot?: string;
  /** The step that could not be followed, and why. The scene ends there. */
  failure?: string;
}

/** One run of the app in the browser. */
export interface Visit {
  /** Why the app was not served, or not to the end. */
  serverProblem?: string;
  /** The end of what the server printed. */
  serverOutput: string;
  scenes: SceneResult[];
  faults: Fault[];
  /** The paths of all the pages that the browser came to. */
  reached: string[];
}

export type DriverReply = { visit: Visit } | { noBrowser: string };

export function emptyVisit(serverProblem?: string, serverOutput = ''): Visit {
  return { serverProblem, serverOutput, scenes: [], faults: [], reached: [] };
}

/** Whether `browser.ignore` calls a failed load or a console error harmless. */
export function isIgnored({ kind, text }: Fault, ignore: string[]): boolean {
  return kind !== 'outside' && ignore.some((part) => text.includes(part));
}
