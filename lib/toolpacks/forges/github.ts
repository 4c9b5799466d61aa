import * as z from 'zod';
import { type Api, optionalText } from './api.ts';
import type { Forge } from './forge.ts';

const Repository = z.object({ full_name: z.string(), html_url: z.string(), default_branch: z.string() });
const Comment = z.object({ id: z.int(), body: optionalText });
const Entry = z.object({ number: z.int(), html_url: z.string(), body: optionalText });
const Issue = Entry.extend({
  title: z.string(),
  labels: z.array(z.object({ name: z.string() })),
  pull_request: z.unknown().optional(),
});
const Pull = Entry.transform(({ number, html_url, body }) => ({ number, url: html_url, body }));

export async function openGitHub(api: Api, path: string): Promise<Forge> {
  // The remote may still have the name from before a move.
  const { full_name, html_url, default_branch } = await api.get(`repos/${path}`, Repository);
  const repo = `repos/${full_name}`;
  return {
    url: html_url,
    defaultBranch: default_branch,
    async openIssues(label) {
      const found = await api.list(
        `${repo}/issues`,
        { state: 'open', labels: label, sort: 'created', direction: 'asc' },
        Issue,
      );
      // GitHub lists pull requests among the issues.
      return found
        .filter(({ pull_request }) => !pull_request)
        .map(({ number, html_url, title, body, labels }) => ({
          number,
          url: html_url,
          title,
          body,
          labels: labels.map(({ name }) => name),
        }));
    },
    readComment: async (_, id) => (await api.find(`${repo}/issues/comments/${id}`, Comment))?.body,
    addComment: async (issue, body) =>
      (await api.send('POST', `${repo}/issues/${issue}/comments`, { body }, Comment)).id,
    async editComment(_, id, body) {
      await api.send('PATCH', `${repo}/issues/comments/${id}`, { body }, Comment);
    },
    commentUrl: (issueUrl, id) => `${issueUrl}#issuecomment-${id}`,
    async findPullRequest({ head, base }) {
      const [owner] = full_name.split('/');
      return (await api.list(`${repo}/pulls`, { state: 'open', head: `${owner}:${head}`, base }, Pull))[0];
    },
    openPullRequest: (request) => api.send('POST', `${repo}/pulls`, request, Pull),
    async editPullRequest(number, body) {
      await api.send('PATCH', `${repo}/pulls/${number}`, { body }, Pull);
    },
  };
}
