// Only formats that their issuers make recognisable, so that a finding is rarely a false alarm.
const SECRETS = {
  'a private key': /-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----/g,
  'an AWS access key': /\b(?:AKIA|ASIA)(?!\w{9}EXAMPLE)[A-Z\d]{16}\b/g,
  'a GitHub token': /\b(?:gh[pousr]_[A-Za-z\d]{36,255}|github_pat_\w{50,255})/g,
  'a GitLab token': /\bglpat-[\w-]{20,255}/g,
  'an npm token': /\bnpm_[A-Za-z\d]{36}\b/g,
  'a Slack token': /\bxox[abprs]-\d[\w-]{20,255}/g,
  'a Stripe key': /\b[sr]k_live_\w{20,255}/g,
  'a Google API key': /\bAIza[\w-]{35}/g,
  'an API key': /\bsk-(?=[\w-]{0,60}\d)(?=[\w-]{0,60}[A-Z])[\w-]{32,255}/g,
  'a password or key':
    /(?:secret|token|passw(?:or)?d|api_?key|access_?key)["']? ?[:=] ?["']?(?=[\w+/-]{0,60}\d[a-z]{1,9}\d)[\w+/-]{24,255}(?![\w.(])/gi,
};

/** An environment file holds real values, so there a telling name is enough, unless it is a small number or a flag. */
const ENVIRONMENT_FILE = /(?:^|\/)\.env(?:\.(?!example|sample|template|dist|defaults|test)[\w.-]+)?$/;
const SECRET_VARIABLE =
  /^\s*(?:export +)?\w*(?:KEY|SECRET|TOKEN|PASSWORD)\w* *= *["']?(?!(?:\d{1,5}|true|false)["']?\s*$)[^\s"'$#]/i;

/** The kind of secret that a line of the file at `path` holds, if it holds one. */
export function secretIn(line: string, path: string): string | undefined {
  if (ENVIRONMENT_FILE.test(path) && SECRET_VARIABLE.test(line)) return 'a password or key';
  return Object.entries(SECRETS).find(([, pattern]) => line.search(pattern) >= 0)?.[0];
}

export function withoutSecrets(text: string): string {
  return Object.values(SECRETS).reduce((rest, pattern) => rest.replace(pattern, '[secret]'), text);
}
