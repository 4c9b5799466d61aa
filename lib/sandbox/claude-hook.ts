// Claude Code starts this before each call of a file tool. Exit code 2 refuses the call, and stderr says why.
import { readFileSync } from 'node:fs';
import { json } from 'node:stream/consumers';
import { refusalOfCall } from './tool-calls.ts';

const rules = JSON.parse(readFileSync(process.argv[2] ?? '', 'utf8'));
const call = (await json(process.stdin)) as { tool_name: string; tool_input: Record<string, unknown>; cwd: string };
const refusal = refusalOfCall({ ...rules, directory: call.cwd }, call.tool_name, call.tool_input);
if (refusal) {
  process.stderr.write(refusal);
  process.exitCode = 2;
}
