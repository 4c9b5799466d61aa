// Brings the permission requests of a fleet's jobs to the person who watches it.
import { oneLine, truncate } from '../../base/text.ts';
import type { PermissionAnswer } from '../../engines/engine.ts';
import { answerPermission, type PendingPermission, pendingPermissions } from '../../fleet/job/permissions.ts';
import type { AskPerson } from '../../runs/questions.ts';

const ANSWERS: Record<string, PermissionAnswer> = { 'Allow once': 'once', 'Always allow': 'always', Reject: 'reject' };

/** For the live display: each waiting request, and how to answer it. */
export function permissionLines(home: string): string[] {
  return pendingPermissions(home).flatMap((request) => [
    truncate(describe(request), 100),
    `  \`lemnos fleet permissions-answer ${request.permission_id} once\`, or always, or reject`,
  ]);
}

/** Puts each request to the person once, one at a time. A request that is dismissed goes on waiting. */
export class PermissionPrompts {
  readonly #home: string;
  readonly #askPerson: AskPerson | undefined;
  readonly #asked = new Set<string>();
  #open: { id: string; withdraw: AbortController } | undefined;

  constructor(home: string, askPerson: AskPerson | undefined) {
    this.#home = home;
    this.#askPerson = askPerson;
  }

  /** Asks about the next request, or withdraws the question about one that no longer waits. */
  update(): void {
    const pending = pendingPermissions(this.#home);
    if (this.#open) {
      if (!pending.some(({ permission_id }) => permission_id === this.#open?.id)) this.close();
      return;
    }
    const next = pending.find(({ permission_id }) => !this.#asked.has(permission_id));
    // The request may be settled elsewhere at any moment. If it still waits, the live display still shows it.
    if (next) this.#ask(next).catch(() => {});
  }

  close(): void {
    this.#open?.withdraw.abort();
  }

  async #ask(request: PendingPermission): Promise<void> {
    const { permission_id: id } = request;
    const withdraw = new AbortController();
    this.#asked.add(id);
    this.#open = { id, withdraw };
    try {
      const question = { id, text: describe(request), options: Object.keys(ANSWERS) };
      const [choice = ''] = (await this.#askPerson?.([question], withdraw.signal)) ?? [];
      if (Object.hasOwn(ANSWERS, choice)) await answerPermission(this.#home, id, ANSWERS[choice] as PermissionAnswer);
    } finally {
      this.#open = undefined;
    }
  }
}

function describe({ ticket_id, title }: PendingPermission): string {
  return `${ticket_id} waits for permission: ${oneLine(title)}`;
}
