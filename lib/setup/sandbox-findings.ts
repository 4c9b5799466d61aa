import { loadProjectSandbox, sandboxConfigName } from '../base/config.ts';
import type { Project } from '../base/project.ts';
import { oneLine } from '../base/text.ts';
import { type CheckRun, projectChecks } from '../evidence/checks.ts';
import { runCheck } from '../evidence/run-check.ts';
import { sandboxProblem, sandboxWarning } from '../sandbox/availability.ts';
import { type Finding, ok, warning } from './finding.ts';

/** Tries the sandbox, and the project's checks in it. It throws when a required sandbox cannot work. */
export async function sandboxFindings(project: Project, signal: AbortSignal): Promise<Finding[]> {
  const { mode } = project.config.sandbox;
  if (mode === 'off') {
    const problem = await sandboxProblem(project);
    const advice = problem ? `To work here, ${problem}` : 'It would work here: set sandbox.mode to "auto".';
    return ok(`Off, so commands run as you. ${advice}`);
  }
  const unavailable = await sandboxWarning(project);
  if (unavailable) return warning(unavailable);

  const findings = [...ok(`It works (${mode}).`), ...ignoredSettings(project)];
  for (const check of projectChecks(project)) findings.push(...describeRun(await runCheck(project, check, signal)));
  return findings;
}

function describeRun({ command, passed, noTests, refusal, output }: CheckRun): Finding[] {
  const name = `\`${command}\``;
  if (refusal) return warning(`${name} cannot run in it. ${refusal}`);
  if (passed || noTests) return ok(`${name} ${passed ? 'passes' : 'finds no tests'} in it.`);
  return warning(`${name} fails in it, with no sign of a refusal: ${oneLine(output.slice(-200))}`);
}

/** What the project allows, and the user's own config does not. */
function ignoredSettings({ root, config }: Project): Finding[] {
  const asked = loadProjectSandbox(root);
  const keys = (['allowWrite', 'allowRead', 'allowHosts', 'hostPorts', 'allowEnv'] as const).filter((key) =>
    asked[key].some((entry) => !config.sandbox[key].some((held) => held === entry)),
  );
  return keys.flatMap((key) =>
    warning(
      `The project's sandbox.${key} is ignored, because your own config asks for a sandbox. Copy what you trust to ${sandboxConfigName()}.`,
    ),
  );
}
