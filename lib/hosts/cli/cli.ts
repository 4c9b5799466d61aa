import { printStack } from '../../base/debug.ts';
import { codeOf, hasCode, shellMessageOf, UsageError } from '../../base/errors.ts';
import { setSandboxFlag } from '../../base/sandbox-settings.ts';
import { printable } from '../../base/text.ts';
import { createContext } from '../../operations/context.ts';
import { formatForShell, runOperation } from '../../operations/operation.ts';
import { parseArguments } from './arguments.ts';
import { hostOperations } from './host-operations.ts';
import { parseCommandLine } from './program.ts';
import { terminalQuestions } from './questions.ts';
import { createProgressView, interruptSignal } from './terminal.ts';

const ITEMS_PER_WRITE = 50;

/** Runs one command line, and returns its exit code. */
export async function runCli(argv: string[]): Promise<number> {
  const json = argv.includes('--json');
  const view = createProgressView();
  for (const stream of [process.stdout, process.stderr]) stream.on('error', ignoreClosedPipe);
  try {
    const invocation = await parseCommandLine(argv, hostOperations);
    if ('help' in invocation) {
      print(invocation.help);
      return 0;
    }
    const { operation, dir, sandbox } = invocation;
    if (sandbox) setSandboxFlag();
    const input = parseArguments(operation, invocation.input);
    const context = createContext({
      directory: dir,
      signal: interruptSignal(),
      onProgress: view.show,
      askPerson: json ? undefined : terminalQuestions(view),
      warn: (message) => view.show({ log: `warning: ${message}` }),
    });
    const output = await runOperation(operation, input, context);
    view.clear();
    if (json) printJson(output);
    else print(printable(operation.present(output, input, formatForShell)));
    return operation.exitCode?.(output) ?? 0;
  } catch (error) {
    view.clear();
    printStack(error);
    const code = codeOf(error);
    view.show({ live: [], log: `lemnos: ${shellMessageOf(error)}` });
    if (json) printJson({ error: { code, message: shellMessageOf(error) } });
    return error instanceof UsageError ? 2 : 1;
  }
}

function print(text: string | undefined): void {
  if (text) process.stdout.write(`${text}\n`);
}

function printJson(value: unknown): void {
  if (Array.isArray(value) && value.length > 0) printInParts(value);
  else print(JSON.stringify(value, null, 2));
}

/** The JSON of a long list, as one string, would cost more to hold than to make. */
function printInParts(list: unknown[]): void {
  for (let start = 0; start < list.length; start += ITEMS_PER_WRITE) {
    const items = JSON.stringify(list.slice(start, start + ITEMS_PER_WRITE), null, 2).slice('['.length, -'\n]'.length);
    // As bytes, so that what waits for a slow reader is no work for the garbage collector.
    process.stdout.write(Buffer.from((start === 0 ? '[' : ',') + items));
  }
  print('\n]');
}

/** As after `lemnos status | head`. */
function ignoreClosedPipe(error: Error): void {
  if (!hasCode(error, 'EPIPE', 'EIO')) throw error;
}
