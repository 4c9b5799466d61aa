import { execaSync } from 'execa';

/** Tests start the built `lemnos`, as users do. */
export default function buildOnce() {
  execaSync('tsx', ['scripts/build.ts'], { preferLocal: true, stdio: 'inherit' });
}
