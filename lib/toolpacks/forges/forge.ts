/** Everything in it but the number and the URL was typed by a stranger. */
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
  /** Its web address as the forge spells it, which its issues' URLs start with. */
  url: string;
  defaultBranch: string;
  /** Oldest first. */
  openIssues(label: string): Promise<Issue[]>;
  /** Undefined when it has been deleted. */
  readComment(issue: number, id: number): Promise<string | undefined>;
  /** Returns its id. */
  addComment(issue: number, body: string): Promise<number>;
  editComment(issue: number, id: number, body: string): Promise<void>;
  commentUrl(issueUrl: string, id: number): string;
  findPullRequest(branches: Branches): Promise<PullRequest | undefined>;
  openPullRequest(request: Branches & { title: string; body: string; draft: boolean }): Promise<PullRequest>;
  editPullRequest(number: number, body: string): Promise<void>;
}
