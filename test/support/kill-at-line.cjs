// Preloaded into `lemnos`. Kills it just after the nth journal line that matches a pattern.
const fs = require('node:fs');

const pattern = new RegExp(process.env.KILL_AT_LINE);
let left = Number(process.env.KILL_AT_MATCH);
delete process.env.NODE_OPTIONS;

const { writeFileSync } = fs;
fs.writeFileSync = (file, text, ...rest) => {
  writeFileSync(file, text, ...rest);
  if (/^\{"type":"/.test(text) && pattern.test(text) && --left === 0) process.kill(process.pid, 'SIGKILL');
};
