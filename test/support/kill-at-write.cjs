// Preloaded into `lemnos`. Kills it just before its nth change to a project's file, or to a ref.
const childProcess = require('node:child_process');
const fs = require('node:fs');

let left = Number(process.env.KILL_AT_WRITE);
delete process.env.NODE_OPTIONS;

function count(owner, name, isWrite) {
  const real = owner[name];
  owner[name] = (...args) => {
    if (isWrite(...args) && --left === 0) process.kill(process.pid, 'SIGKILL');
    return real(...args);
  };
}

const inProject = (path) => `${path}`.startsWith(process.cwd()) && !`${path}`.includes('/.git/');
count(fs, 'rename', inProject);
count(fs, 'renameSync', inProject);
for (const name of ['rename', 'rm', 'chmod']) count(fs.promises, name, inProject);
count(fs.promises, 'symlink', (_, path) => inProject(path));
count(childProcess, 'spawn', (_, args) => args?.includes('update-ref'));
