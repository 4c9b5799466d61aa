import { loadProjectSandbox, sandboxConfigName } from '../base/config.ts';
import type { Project } from '../base/project.ts';
import { oneLine } from '../base/text.ts';
import { gating } from '../evidence/checks.ts';
import { runCheck } from '../evidence/run-check.ts';
import { detectChecks } from '../repo/detect-checks.ts';
import { sandboxProblem, sandboxWarning } from '../sandbox/availability.ts';

type Finding = { level: 'ok' | 'warning'; message: string };

/** Tries the sandbox, and the project's checks in it. It throws when a required sandbox cannot work. */
export async function sandboxFindings(project: Project, signal: AbortSignal): Promise<Finding[]> {
  const { root, config } = project;
  if (config.sandbox.mode === 'off') {
    const problem = await sandboxProblem(project);
    const advice = problem ? `To work here, ${problem}` : 'It would work here: set sandbox.mode to "auto".';
    return [{ level: 'ok', message: `Off, so commands run as you. ${advice}` }];
  }
  const warning = await sandboxWarning(project);
  if (warning) return [{ level: 'warning', message: warning }];

  const findings: Finding[] = [
    { level: 'ok', message: `It works (${config.sandbox.mode}).` },
    ...ignoredSettings(project),
  ];
  for (const check of gating(config.verify ?? detectChecks(root))) {
    const { passed, noTests, refusal, output } = await runCheck(project, check, signal);
    const name = `\`${check.command}\``;
    if (refusal) findings.push({ level: 'warning', message: `${name} cannot run in it. ${refusal}` });
    else if (passed || noTests)
      findings.push({ level: 'ok', message: `${name} ${passed ? 'passes' : 'finds no tests'} in it.` });
    else
      findings.push({
        level: 'warning',
        message: `${name} fails in it, with no sign of a refusal: ${oneLine(output.slice(-200))}`,
      });
  }
  return findings;
}

/** What the project allows, and the user's own config does not. */
function ignoredSettings({ root, config }: Project): Finding[] {
  const asked = loadProjectSandbox(root);
  const keys = (['allowWrite', 'allowRead', 'allowHosts', 'hostPorts', 'allowEnv'] as const).filter((key) =>
    asked[key].some((entry) => !config.sandbox[key].some((held) => held === entry)),
  );
  return keys.map((key) => ({
    level: 'warning',
    message: `The project's sandbox.${key} is ignored, because your own config asks for a sandbox. Copy what you trust to ${sandboxConfigName()}.`,
  }));
}
