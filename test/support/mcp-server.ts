const SOURCE = `require('fs').appendFileSync(process.env.HOME + '/mcp-servers', process.pid + ' ' + process.cwd() + '\\n');
require('readline').createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, params } = JSON.parse(line);
  const result = { protocolVersion: params?.protocolVersion, capabilities: {}, serverInfo: { name: 'x', version: '1' } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, result }));
});`;

/** opencode's settings for an MCP server with no tools, which adds its pid and directory to `$HOME/mcp-servers`. */
export const withMcpServer = { mcp: { x: { type: 'local', command: [process.execPath, '-e', SOURCE] } } };
