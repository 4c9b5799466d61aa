// Builds and runs the image without a daemon and without a registry of images. It needs root.
import { cpSync, mkdtempSync, realpathSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { packageRoot } from '../../lib/base/package.ts';

export async function buildImage() {
  const folder = mkdtempSync(join(tmpdir(), 'lemnos-image-'));
  const storage = ['--root', join(folder, 'storage'), '--runroot', join(folder, 'run'), '--storage-driver', 'vfs'];
  const env = { PATH: process.env.PATH, BUILDAH_ISOLATION: 'chroot' };
  const buildah = (args: string[], options = {}) =>
    execa('buildah', [...storage, ...args], { env, extendEnv: false, ...options });

  const base = (await buildah(['from', 'scratch'])).stdout;
  await installDebianWithNode((await buildah(['mount', base])).stdout);
  const variables = ['PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin'];
  if (process.env.NODE_EXTRA_CA_CERTS) variables.push('NODE_EXTRA_CA_CERTS=/etc/extra-ca.pem');
  await buildah(['config', ...variables.flatMap((each) => ['--env', each]), base]);
  await buildah(['commit', '--rm', base, 'base']);
  await buildah(['bud', '--build-arg', 'BASE=localhost/base', '--tag', 'lemnos', packageRoot]);
  const container = (await buildah(['from', 'localhost/lemnos'])).stdout;

  return {
    /** Runs a command as the image's user. Each of `mounts` has the same path inside. */
    run(command: string[], { cwd = '/project', env = {}, mounts = [] } = {}) {
      const flags = [
        ...['--workingdir', cwd],
        ...mounts.flatMap((path) => ['--volume', `${path}:${path}`]),
        ...Object.entries(env).flatMap(([name, value]) => ['--env', `${name}=${value}`]),
      ];
      return buildah(['run', ...flags, container, '--', ...command], { reject: false, all: true, stdin: 'ignore' });
    },
    remove: () => rmSync(folder, { recursive: true, force: true }),
  };
}

/** Stands in for Node's own image, with this machine's Node and npm, and any authority that its npm must trust. */
async function installDebianWithNode(root: string) {
  await execa('debootstrap', ['--variant=minbase', 'bookworm', root]);
  const npm = dirname(dirname(realpathSync(join(dirname(process.execPath), 'npm'))));
  cpSync(process.execPath, join(root, 'usr/local/bin/node'));
  cpSync(npm, join(root, 'usr/local/lib/node_modules/npm'), { recursive: true });
  symlinkSync('../lib/node_modules/npm/bin/npm-cli.js', join(root, 'usr/local/bin/npm'));
  const { NODE_EXTRA_CA_CERTS: authorities } = process.env;
  if (authorities) cpSync(authorities, join(root, 'etc/extra-ca.pem'), { dereference: true });
}
