// Preloaded into `lemnos`. Kills it as soon as it has started an agent, before it can record that.
const childProcess = require('node:child_process');

delete process.env.NODE_OPTIONS;
const { spawn } = childProcess;
childProcess.spawn = (file, args, options) => {
  const child = spawn(file, args, options);
  if (args?.includes('the-agent')) process.kill(process.pid, 'SIGKILL');
  return child;
};
