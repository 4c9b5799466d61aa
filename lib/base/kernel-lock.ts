import { createRequire } from 'node:module';
import { join } from 'node:path';
import { hasCode, LemnosError, messageOf } from './errors.ts';
import { oneLine } from './text.ts';

interface Addon {
  tryLock(fd: number, offset: number, length: number, exclusive: boolean): void;
}

let addon: Addon | undefined;

/** Locks a whole open file if no other holder excludes that. The lock ends when the file is closed. */
export function tryLock(fd: number, { shared = false } = {}): boolean {
  addon ??= loadAddon();
  try {
    addon.tryLock(fd, 0, 0, !shared);
    return true;
  } catch (error) {
    if (hasCode(error, 'EAGAIN')) return false;
    throw error;
  }
}

/**
 * Names the binary outright. Its package would search for it for longer than a ticket takes to change, and on Alpine
 * would look only for a musl build, though the Linux one needs nothing that musl lacks.
 */
function loadAddon(): Addon {
  const target = `${process.platform}-${process.arch}`;
  try {
    return createRequire(join(import.meta.dirname, '/'))(
      `fs-native-extensions/prebuilds/${target}/fs-native-extensions.node`,
    );
  } catch (error) {
    const cause = oneLine(messageOf(error).split('\n')[0] ?? '');
    throw new LemnosError(
      'no-file-locks',
      `Lemnos needs the file locks of fs-native-extensions, which do not load on ${target} (${cause}). Install Lemnos again, on x64 or arm64. On Alpine, try \`apk add gcompat\`.`,
      { cause: error },
    );
  }
}
