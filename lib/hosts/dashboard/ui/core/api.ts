import type * as z from 'zod';
import type { UiOperation } from '../../../../operations/dashboard/index.ts';
import type { doctor } from '../../../../operations/setup/doctor.ts';
import { Store } from './store.ts';

/** The operations whose input and result the page knows the types of. */
type Typed = UiOperation | (typeof doctor & { name: 'doctor' });

export type UiName = Typed['name'];
type Named<Name> = Extract<Typed, { name: Name }>;
export type Input<Name> = Name extends UiName ? z.input<Named<Name>['input']> : object;
export type Output<Name> = Name extends UiName ? Awaited<ReturnType<Named<Name>['handler']>> : Record<string, string>;

/** The name that signs the dashboard's changes in a ticket's history. */
export const BY = 'dashboard';

export const connection = new Store<'connecting' | 'live' | 'offline' | 'signed-out'>('connecting');

export class ApiError extends Error {
  /** The server's error code, or `offline`. */
  readonly code: string;

  constructor(code: string, message: string) {
    super(message);
    this.code = code;
  }
}

/** Runs the operation of that name. `warn` gets what a terminal would show as a warning. */
export function call<Name extends string>(
  name: Name,
  input: Input<Name>,
  warn?: (text: string) => void,
): Promise<Output<Name>> {
  const init = { method: 'POST', headers: { 'content-type': 'application/json' }, body: JSON.stringify(input) };
  return fetchJson(`/api/${name}`, init, warn);
}

export async function fetchJson<Body>(path: string, init?: RequestInit, warn?: (text: string) => void): Promise<Body> {
  let response: Response;
  let body: { error: ApiError };
  try {
    response = await fetch(path, init);
    body = await response.json();
  } catch {
    throw new ApiError('offline', 'The dashboard does not answer.');
  }
  // The stream of changes outlives a session, so only a request shows that one has ended or begun.
  if (response.status === 401) connection.set('signed-out');
  else if (connection.value === 'signed-out') connection.set('live');
  for (const warning of response.headers.get('lemnos-warning')?.split(', ') ?? []) warn?.(decodeURI(warning));
  if (!response.ok) throw new ApiError(body.error.code, body.error.message);
  return body as Body;
}
