import { spawn } from 'node:child_process';
import { debugFlags } from '../../base/debug-mode.ts';
import {
  type BridgeMethods,
  type Channel,
  type Handlers,
  type Manifest,
  openChannel,
  type PluginMethods,
} from './channel.ts';

export type BridgeCommand = [node: string, script: string];

/** Starts the Node process that does the work, for as long as `use` needs it. */
export async function withBridge<T>(
  [node, script]: BridgeCommand,
  directory: string,
  handlers: Handlers<PluginMethods> | Record<string, never>,
  use: (bridge: Channel<BridgeMethods>) => Promise<T>,
): Promise<T> {
  const child = spawn(node, [...debugFlags(), script], { cwd: directory, windowsHide: true });
  let stderr = '';
  child.stderr.on('data', (chunk) => {
    stderr = (stderr + chunk).slice(-500);
  });
  const died = new Promise<never>((_, reject) => {
    child.on('error', (error) =>
      reject(new Error(`Lemnos cannot start ${node} (${error.message}). Run \`lemnos init\` again.`)),
    );
    child.on('close', () =>
      reject(new Error(`Lemnos ended unexpectedly. /orch_resume goes on from where it was. ${stderr}`.trim())),
    );
  });
  const bridge = openChannel<BridgeMethods>(child.stdout, child.stdin, handlers);
  try {
    // The closed pipe would be noticed first, and says less.
    return await Promise.race([
      died,
      use(bridge).catch((error) => (child.stdout.readable ? Promise.reject(error) : died)),
    ]);
  } finally {
    child.stdin.end();
  }
}

export function readManifest(command: BridgeCommand, directory: string): Promise<Manifest> {
  return withBridge(command, directory, {}, (bridge) => bridge.request('manifest', {}));
}

export function callTool(
  command: BridgeCommand,
  directory: string,
  call: { name: string; input: unknown },
  signal: AbortSignal,
): Promise<string> {
  return withBridge(command, directory, {}, (bridge) => {
    signal.addEventListener('abort', () => bridge.notify('stop', {}));
    return bridge.request('tool', call);
  });
}
