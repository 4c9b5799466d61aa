import type { Context, MiddlewareHandler } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { getCookie, setCookie } from 'hono/cookie';
import { secureHeaders } from 'hono/secure-headers';
import { LemnosError } from '../../base/errors.ts';
import { type Credentials, SESSION_SECONDS } from './credentials.ts';
import { SIGN_IN_STYLE_HASH, type SignInProblem, signInPage } from './sign-in-page.ts';

const MAX_BODY_BYTES = 1024 * 1024;

/** What every request passes, in this order, before any route sees it. */
export function guards(hostNames: string[], credentials: Credentials): MiddlewareHandler[] {
  return [headers, sameSite(hostNames), limitBody, signedIn(credentials)];
}

/** The page loads nothing from elsewhere, cannot be framed, and could not turn a string into markup if it tried. */
const headers = secureHeaders({
  contentSecurityPolicy: {
    defaultSrc: ["'none'"],
    scriptSrc: ["'self'"],
    styleSrc: ["'self'", SIGN_IN_STYLE_HASH],
    imgSrc: ["'self'"],
    connectSrc: ["'self'"],
    formAction: ["'self'"],
    baseUri: ["'none'"],
    frameAncestors: ["'none'"],
    requireTrustedTypesFor: ["'script'"],
  },
  // With no referrer at all, a browser would send the sign-in form from the origin "null".
  referrerPolicy: 'same-origin',
  strictTransportSecurity: false,
  xFrameOptions: 'DENY',
});

/** The Host check stops a foreign name that resolves to this machine, and the Origin check a foreign page. */
function sameSite(hostNames: string[]): MiddlewareHandler {
  return (c, next) => {
    const host = c.req.header('host')?.toLowerCase() ?? '';
    if (!hostNames.includes(host.replace(/:\d+$/, ''))) {
      throw new LemnosError('foreign-host', 'The dashboard does not answer to that name. Add it with --allow-host.');
    }
    const origin = c.req.header('origin');
    if (origin !== undefined && origin !== `http://${host}` && origin !== `https://${host}`) {
      throw new LemnosError('foreign-origin', 'Pages from other origins may not use the dashboard.');
    }
    return next();
  };
}

const limitBody = bodyLimit({
  maxSize: MAX_BODY_BYTES,
  onError(c) {
    // The rest of the body is never read, so the connection is of no further use.
    c.header('connection', 'close');
    throw new LemnosError('body-too-large', `A request may hold ${MAX_BODY_BYTES} bytes. Send less.`);
  },
});

function signedIn(credentials: Credentials): MiddlewareHandler {
  return async (c, next) => {
    // Browsers share cookies between ports, and each project has a dashboard of its own.
    const cookie = `lemnos-${new URL(c.req.url).port}`;
    const offered = await secretOffered(c);
    const page = (problem?: SignInProblem) => signInPage(c.req.header('accept-language'), problem);
    if (offered !== undefined && credentials.isLockedOut()) return c.html(page('lockedOut'), 429);
    if (offered !== undefined && credentials.isSecret(offered)) {
      setCookie(c, cookie, credentials.newSession(), { httpOnly: true, sameSite: 'Lax', maxAge: SESSION_SECONDS });
      // Takes the token out of the address bar.
      return c.redirect('/', 303);
    }
    const bearer = /^Bearer (.+)$/i.exec(c.req.header('authorization') ?? '')?.[1];
    if (bearer ? credentials.isSecret(bearer) : credentials.isSession(getCookie(c, cookie) ?? '')) return next();
    if (c.req.path === '/') return c.html(page(offered === undefined ? undefined : 'wrong'), 401);
    // A person who follows a link, to a screenshot for one, has a form to sign in with and no header to set.
    if (c.req.method === 'GET' && c.req.header('accept')?.includes('text/html')) return c.redirect('/', 303);
    throw new LemnosError(
      'unauthorized',
      'Send the token that `lemnos dashboard` printed, or the password, as "Authorization: Bearer …".',
    );
  };
}

/** The token or password that a request offers, in the printed link or in the sign-in form. */
async function secretOffered({ req }: Context): Promise<string | undefined> {
  if (req.path !== '/') return undefined;
  return req.method === 'POST' ? (new URLSearchParams(await req.text()).get('secret') ?? '') : req.query('token');
}
