import { existsSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { LemnosError, messageOf, UsageError } from '../base/errors.ts';
import { portablePath } from '../base/files.ts';
import { oneLine } from '../base/text.ts';
import { type Checkout, openCheckout } from '../repo/git.ts';
import { type GitClient, gitClient } from '../repo/git-client.ts';
import type { TicketStore } from './store.ts';

// The one place where Lemnos commits on the user's branch, and only when asked to.

/** Marks a rebase as one that a sync began. git deletes it with the rest when that ends. */
const OURS = 'lemnos-sync';

interface StoreRepository {
  git: GitClient;
  checkout: Checkout;
  /** The ticket store's path, from the top of the repository. */
  path: string;
}

/** Commits the tickets and nothing else, then pulls with a rebase and pushes, if the branch has an upstream. */
export async function syncStore(store: TicketStore, message: string): Promise<string> {
  const { git, path, checkout } = await open(store);
  if (rebaseFolder(checkout)) throw new UsageError('rebasing', 'A rebase is under way. Finish it or undo it first.');
  const { files, tracking, current } = await git.status(['--', path]);
  if (files.length) {
    await store.locked(async () => {
      await git.add(['--all', '--', path]);
      await git.commit(message, ['--only', '--', path]);
    });
  }
  const committed = files.length ? `Committed the tickets on ${current}.` : 'No ticket has changed.';
  if (!tracking) return `${committed} ${current} has no upstream, so nothing was pulled or pushed.`;

  await git.fetch();
  if ((await git.status()).behind) {
    await git.rebase(['--no-autostash', tracking]).catch((error) => {
      const folder = rebaseFolder(checkout);
      if (folder) writeFileSync(join(folder, OURS), '');
      throw folder
        ? new LemnosError(
            'pull-conflict',
            `PULL_CONFLICT: ${committed} The rebase onto ${tracking} conflicts. Resolve it, or undo it with \`lemnos fleet recover-store\`.`,
          )
        : new LemnosError(
            'not-pulled',
            `${committed} Nothing was pulled or pushed, because git says: ${oneLine(messageOf(error))}`,
          );
    });
  }
  await git.push().catch((error) => {
    throw new LemnosError('not-pushed', `${committed} The push failed (${oneLine(messageOf(error))}). Sync again.`);
  });
  return `${committed} ${current} is in step with ${tracking}.`;
}

export async function storeStatus(store: TicketStore): Promise<string> {
  const { git, path, checkout } = await open(store);
  const { files, current, tracking, ahead, behind } = await git.status(['--', path]);
  return [
    tracking ? `${current} is ${ahead} ahead of ${tracking} and ${behind} behind.` : `${current} has no upstream.`,
    ...(rebaseFolder(checkout) ? ['A rebase is under way.'] : []),
    files.length ? `Not committed:\n${files.map((file) => `  ${file.path}`).join('\n')}` : 'Every ticket is committed.',
  ].join('\n');
}

export async function recoverStore(store: TicketStore): Promise<string> {
  const { git, checkout } = await open(store);
  const folder = rebaseFolder(checkout);
  if (!folder) return 'No rebase is under way.';
  if (!existsSync(join(folder, OURS)))
    throw new UsageError('rebasing', 'The rebase under way is your own, and is left as it is. Finish it with git.');
  await git.rebase(['--abort']);
  return 'The rebase is undone. Your commits are as they were before the pull.';
}

async function open(store: TicketStore): Promise<StoreRepository> {
  const checkout = await openCheckout(store.root);
  return {
    git: gitClient(checkout.top),
    checkout,
    path: portablePath(checkout.top, dirname(store.folder.location.folder)),
  };
}

function rebaseFolder({ gitDir }: Checkout): string | undefined {
  return ['rebase-merge', 'rebase-apply'].map((name) => join(gitDir, name)).find(existsSync);
}
