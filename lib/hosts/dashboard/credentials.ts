import { createHash, createHmac, randomBytes, timingSafeEqual } from 'node:crypto';
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { userStateFolder } from '../../base/config.ts';
import { hasCode, LemnosError, UsageError } from '../../base/errors.ts';

export const SESSION_SECONDS = 24 * 60 * 60;
const MIN_PASSWORD_CHARS = 12;
const WRONG_PASSWORDS_A_MINUTE = 10;

/** Who may use the dashboard: whoever has this start's token or the password, and the browsers that showed either. */
export class Credentials {
  /** The token of this start, or undefined when there is a password. */
  readonly token: string | undefined;
  readonly #secret: string;
  readonly #sessionKey: string;
  #failures: number[] = [];

  static async create(root: string): Promise<Credentials> {
    const password = process.env.LEMNOS_DASHBOARD_PASSWORD || undefined;
    // The agents that the dashboard starts must not inherit it.
    delete process.env.LEMNOS_DASHBOARD_PASSWORD;
    if (password && password.length < MIN_PASSWORD_CHARS) {
      throw new UsageError(
        'weak-password',
        `LEMNOS_DASHBOARD_PASSWORD is too short. Use ${MIN_PASSWORD_CHARS} characters or more.`,
      );
    }
    return new Credentials(password, JSON.stringify([await userKey(), root, password]));
  }

  private constructor(password: string | undefined, sessionKey: string) {
    this.#secret = password ?? randomBytes(24).toString('base64url');
    this.token = password ? undefined : this.#secret;
    this.#sessionKey = sessionKey;
  }

  isLockedOut(): boolean {
    this.#failures = this.#failures.filter((at) => at > Date.now() - 60_000);
    return this.#failures.length >= WRONG_PASSWORDS_A_MINUTE;
  }

  isSecret(given: string): boolean {
    if (this.isLockedOut()) throw new LemnosError('too-many-tries', 'Too many wrong passwords. Wait a minute.');
    const right = equal(given, this.#secret);
    // A token cannot be guessed, so nobody is locked out over one.
    if (!right && !this.token) this.#failures.push(Date.now());
    return right;
  }

  /** Makes a session cookie. Its key outlasts this start, so that an open page recovers from a restart. */
  newSession(): string {
    return this.#signed(Date.now() + SESSION_SECONDS * 1000);
  }

  isSession(given: string): boolean {
    const expires = Number.parseInt(given, 10);
    return expires > Date.now() && equal(given, this.#signed(expires));
  }

  #signed(expires: number): string {
    return `${expires}.${createHmac('sha256', this.#sessionKey).update(String(expires)).digest('base64url')}`;
  }
}

function equal(a: string, b: string): boolean {
  const digest = (text: string) => createHash('sha256').update(text).digest();
  return timingSafeEqual(digest(a), digest(b));
}

async function userKey(): Promise<string> {
  const path = join(userStateFolder(), 'dashboard.key');
  const fresh = randomBytes(32).toString('hex');
  await mkdir(dirname(path), { recursive: true });
  await writeFile(path, fresh, { flag: 'wx', mode: 0o600 }).catch((error) => {
    if (!hasCode(error, 'EEXIST')) throw error;
  });
  // An empty file would be a key that anyone knows.
  return (await readFile(path, 'utf8')) || fresh;
}
