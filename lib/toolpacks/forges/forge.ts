/** An issue on a forge. Everything but its number and URL is untrusted text. */
export interface Issue {
  number: number;
  url: string;
  title: string;
  body: string;
  labels: string[];
}

export interface PullRequest {
  number: number;
  url: string;
  body: string;
}

export interface Branches {
  head: string;
  base: string;
}

/** One repository on GitHub or GitLab. */
export interface Forge {
  /** The repository's web address as the forge gives it, which its issues' URLs start with. */
  url: string;
  defaultBranch: string;
  /** The open issues that have the label, oldest first. */
  openIssues(label: string): Promise<Issue[]>;
  /** A comment's text, or undefined when it has been deleted. */
  readComment(issue: number, id: number): Promise<string | undefined>;
  /** Posts a comment, and returns its id. */
  addComment(issue: number, body: string): Promise<number>;
  editComment(issue: number, id: number, body: string): Promise<void>;
  commentUrl(issueUrl: string, id: number): string;
  findPullRequest(branches: Branches): Promise<PullRequest | undefined>;
  openPullRequest(request: Branches & { title: string; body: string; draft: boolean }): Promise<PullRequest>;
  editPullRequest(number: number, body: string): Promise<void>;
}
