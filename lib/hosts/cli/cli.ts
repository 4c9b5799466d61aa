import { printStack } from '../../base/debug.ts';
import { hasCode, LemnosError, messageOf, UsageError } from '../../base/errors.ts';
import { setSandboxFlag } from '../../base/sandbox-settings.ts';
import { printable } from '../../base/text.ts';
import { createContext } from '../../operations/context.ts';
import { formatForShell, runOperation } from '../../operations/operation.ts';
import { parseArguments } from './arguments.ts';
import { hostOperations } from './host-operations.ts';
import { parseCommandLine } from './program.ts';
import { terminalQuestions } from './questions.ts';
import { createProgressView, interruptSignal } from './terminal.ts';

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
    print(json ? JSON.stringify(output, null, 2) : printable(operation.present(output, input, formatForShell)));
    return operation.exitCode?.(output) ?? 0;
  } catch (error) {
    view.clear();
    printStack(error);
    const code = error instanceof LemnosError ? error.code : 'unexpected';
    view.show({ live: [], log: `lemnos: ${messageOf(error)}` });
    if (json) print(JSON.stringify({ error: { code, message: messageOf(error) } }, null, 2));
    return error instanceof UsageError ? 2 : 1;
  }
}

function print(text: string | undefined): void {
  if (text) process.stdout.write(`${text}\n`);
}

/** As after `lemnos status | head`. */
function ignoreClosedPipe(error: Error): void {
  if (!hasCode(error, 'EPIPE', 'EIO')) throw error;
}
