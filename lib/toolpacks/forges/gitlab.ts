import * as z from 'zod';
import { type Api, optionalText } from './api.ts';
import type { Forge } from './forge.ts';

const Project = z.object({ id: z.int(), web_url: z.string(), default_branch: optionalText });
const Note = z.object({ id: z.int(), body: optionalText });
const Entry = z.object({ iid: z.int(), web_url: z.string(), description: optionalText });
const Issue = Entry.extend({ title: z.string(), labels: z.array(z.string()) });
const MergeRequest = Entry.extend({ source_project_id: z.int().nullish() });

const common = ({ iid, web_url, description }: z.output<typeof Entry>) => ({
  number: iid,
  url: web_url,
  body: description,
});

export async function openGitLab(api: Api, path: string): Promise<Forge> {
  const { id: projectId, web_url, default_branch } = await api.get(`projects/${encodeURIComponent(path)}`, Project);
  const project = `projects/${projectId}`;
  const notes = (issue: number) => `${project}/issues/${issue}/notes`;
  return {
    url: web_url,
    defaultBranch: default_branch,
    async openIssues(label) {
      // A ticket is committed, and so would show a confidential issue to all who can read the code.
      const query = { state: 'opened', labels: label, confidential: 'false', order_by: 'created_at', sort: 'asc' };
      const found = await api.list(`${project}/issues`, query, Issue);
      return found.map((issue) => ({ ...common(issue), title: issue.title, labels: issue.labels }));
    },
    readComment: async (issue, id) => (await api.find(`${notes(issue)}/${id}`, Note))?.body,
    addComment: async (issue, body) => (await api.send('POST', notes(issue), { body }, Note)).id,
    async editComment(issue, id, body) {
      await api.send('PUT', `${notes(issue)}/${id}`, { body }, Note);
    },
    commentUrl: (issueUrl, id) => `${issueUrl}#note_${id}`,
    async findPullRequest({ head, base }) {
      const open = await api.list(
        `${project}/merge_requests`,
        { state: 'opened', source_branch: head, target_branch: base },
        MergeRequest,
      );
      // A fork may have a branch of the same name.
      return open.filter(({ source_project_id }) => source_project_id === projectId).map(common)[0];
    },
    async openPullRequest({ head, base, title, body, draft }) {
      const request = {
        source_branch: head,
        target_branch: base,
        title: draft ? `Draft: ${title}` : title,
        description: body,
      };
      return common(await api.send('POST', `${project}/merge_requests`, request, MergeRequest));
    },
    async editPullRequest(number, body) {
      await api.send('PUT', `${project}/merge_requests/${number}`, { description: body }, MergeRequest);
    },
  };
}
