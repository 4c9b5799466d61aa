import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { execaSync } from 'execa';
import { serveOnLoopback } from '../../support/loopback.ts';

const TOKEN = 'dummy-token';

/** Each forge's routes, as `[method and path, handler]`. A handler that returns nothing gives a 404. */
const DIALECTS = {
  github: (state, web) => {
    const repo = '/api/v3/repos/acme/shop';
    const entry = (kind) => (found) => found && { ...found, html_url: `${web}/${kind}/${found.number}` };
    const issue = (found) => ({
      ...entry('issues')(found),
      pull_request: found.hidden && {},
      labels: found.labels.map((name) => ({ name })),
    });
    return [
      [`GET ${repo}`, () => ({ full_name: 'acme/shop', html_url: web, default_branch: 'main' })],
      [`GET ${repo}/issues`, ({ query }) => state.labelled(query, 'open').map(issue)],
      [`POST ${repo}/issues/(\\d+)/comments`, state.addComment],
      [`(?:GET|PATCH) ${repo}/issues/comments/(\\d+)`, state.comment],
      [
        `GET ${repo}/pulls`,
        ({ query }) =>
          state.pulls
            .filter(({ head, base }) => query.head === `acme:${head}` && query.base === base)
            .map(entry('pull')),
      ],
      [`POST ${repo}/pulls`, ({ body }) => entry('pull')(state.addPull(body))],
      [`PATCH ${repo}/pulls/(\\d+)`, ({ id, body }) => entry('pull')(Object.assign(state.pulls[id - 1], body))],
    ];
  },
  gitlab: (state, web) => {
    const project = '/api/v4/projects/7';
    const entry =
      (kind) =>
      ({ number, body, title, labels }) => ({
        iid: number,
        description: body,
        title,
        labels,
        source_project_id: 7,
        web_url: `${web}/-/${kind}/${number}`,
      });
    const pull = entry('merge_requests');
    return [
      ['GET /api/v4/projects/acme%2Fshop', () => ({ id: 7, web_url: web, default_branch: 'main' })],
      [
        `GET ${project}/issues`,
        ({ query }) =>
          state
            .labelled(query, 'opened')
            .filter(({ hidden }) => !hidden || query.confidential !== 'false')
            .map(entry('issues')),
      ],
      [`POST ${project}/issues/(\\d+)/notes`, state.addComment],
      [`(?:GET|PUT) ${project}/issues/\\d+/notes/(\\d+)`, state.comment],
      [
        `GET ${project}/merge_requests`,
        ({ query }) =>
          state.pulls
            .filter(({ head, base }) => query.source_branch === head && query.target_branch === base)
            .map(pull),
      ],
      [
        `POST ${project}/merge_requests`,
        ({ body: { source_branch, target_branch, title, description } }) =>
          pull(
            state.addPull({
              head: source_branch,
              base: target_branch,
              title,
              body: description,
              draft: title.startsWith('Draft: '),
            }),
          ),
      ],
      [
        `PUT ${project}/merge_requests/(\\d+)`,
        ({ id, body }) => pull(Object.assign(state.pulls[id - 1], { body: body.description })),
      ],
    ];
  },
};

/** `hidden` marks an issue that must not be imported: a pull request on GitHub, a confidential one on GitLab. */
function forgeState(issues) {
  let commentIds = 100;
  const state = {
    issues: issues.map((issue, index) => ({
      number: index + 1,
      title: 'An issue',
      body: null,
      labels: ['lemnos'],
      ...issue,
    })),
    comments: [],
    pulls: [],
    labelled: ({ labels, state: wanted, page, per_page }, open) =>
      state.issues
        .filter((issue) => issue.labels.includes(labels) && !(issue.closed && wanted === open))
        .slice((page - 1) * per_page, page * per_page),
    addComment({ id: issue, body }) {
      if (!state.issues.some(({ number }) => number === issue)) return undefined;
      state.comments.push({ id: ++commentIds, issue, ...body });
      return state.comments.at(-1);
    },
    comment: ({ id, body }) =>
      state.comments.filter((comment) => comment.id === id).map((comment) => Object.assign(comment, body))[0],
    addPull(fields) {
      state.pulls.push({ number: state.pulls.length + 1, ...fields });
      return state.pulls.at(-1);
    },
  };
  return state;
}

/** Points the sandbox's `origin` and the real `gh` or `glab` at a forge on loopback. Pushes go to a bare repository. */
export async function standInForge(box, { type, program }, issues = []) {
  const [key, cert, bare, bin] = ['key.pem', 'cert.pem', 'origin.git', 'bin'].map((name) => join(box.base, name));
  const certificate =
    'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1';
  execaSync('openssl', [...certificate.split(' '), '-keyout', key, '-out', cert]);

  const state = forgeState(issues);
  const host = await serveOnLoopback(
    async (request, response) => {
      const { pathname, searchParams } = new URL(request.url, `https://${host}`);
      const { authorization, 'private-token': token, 'content-type': format } = request.headers;
      const sent = await text(request);
      const reply = (status, json) =>
        response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(json));
      if (!(token ?? authorization)?.endsWith(TOKEN)) return reply(401, { message: 'Bad credentials' });
      const body = sent && format?.startsWith('application/json') ? JSON.parse(sent) : {};
      const [found] = DIALECTS[type](state, `https://${host}/acme/shop`).flatMap(([route, handle]) => {
        const match = new RegExp(`^${route}$`).exec(`${request.method} ${pathname}`);
        return match ? [handle({ id: Number(match[1]), query: Object.fromEntries(searchParams), body })] : [];
      });
      return found ? reply(200, found) : reply(404, { message: 'Not Found' });
    },
    { key: readFileSync(key), cert: readFileSync(cert) },
  );

  mkdirSync(bin);
  symlinkSync(execaSync('sh', ['-c', 'command -v "$0"', program]).stdout, join(bin, program));
  // Loopback is never proxied, so this catches just what would leave the machine.
  const deadEnd = `http://${await serveOnLoopback((_, response) => response.writeHead(502).end())}`;
  Object.assign(box.env, {
    PATH: [bin, box.env.PATH].join(delimiter),
    SSL_CERT_FILE: cert,
    HTTPS_PROXY: deadEnd,
    HTTP_PROXY: deadEnd,
    GH_ENTERPRISE_TOKEN: TOKEN,
    GH_NO_UPDATE_NOTIFIER: '1',
    GITLAB_TOKEN: TOKEN,
    GLAB_CHECK_UPDATE: 'false',
    GLAB_SEND_TELEMETRY: 'false',
  });
  box.git('init', '--quiet', '--bare', bare);
  box.git('remote', 'add', 'origin', `https://${host}/acme/shop.git`);
  box.git('remote', 'set-url', '--push', 'origin', bare);
  box.configure({ forge: { type } });
  return Object.assign(state, { bare });
}
