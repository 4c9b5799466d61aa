/** Matches the names that usually hold a secret, or lead to a program that has one. */
const SECRET_NAME =
  /API_?KEY|SECRET|PASSW|CREDENTIAL|_TOKEN_|(?:TOKEN|_KEY|_KEY_ID|_PAT|_PASS|[_:]AUTH|_HEADERS|_SOCK|_BUS_ADDRESS)$|^OPENCODE_\w+_CONTENT$|_AUTH_/i;

const PROVIDER =
  /^(?:ANTHROPIC|CLAUDE|OPENAI|CODEX|AZURE_OPENAI|GEMINI|GOOGLE|OPENROUTER|OPENCODE|MISTRAL|DEEPSEEK|XAI|GROQ|DASHSCOPE|OLLAMA)_/;

/** Whether a variable is one that an agent program needs to reach its model. */
export function isProviderVariable(name: string): boolean {
  return PROVIDER.test(name);
}

export function secretVariables(env: Record<string, string | undefined>): string[] {
  return Object.keys(env).filter((name) => SECRET_NAME.test(name));
}
