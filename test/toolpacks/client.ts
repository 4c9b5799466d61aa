import { connectMcp } from '../support/mcp.ts';

/** Starts `lemnos mcp`. The function it returns gives a tool's JSON, or `{ error }` when the tool refuses. */
export async function toolsOf(box, toolset) {
  const { call } = await connectMcp(box, toolset);
  return (name, input) => call(name, input).catch(({ message }) => ({ error: message }));
}
