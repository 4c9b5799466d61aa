import { join } from 'node:path';
import { messageOf } from '../base/errors.ts';
import { isHeld } from '../base/lock.ts';
import { packageRoot } from '../base/package.ts';
import type { Project } from '../base/project.ts';
import { currentStopSignal } from '../base/stop-scope.ts';
import { plural } from '../base/text.ts';
import { Documents } from '../documents/documents.ts';
import { documentProblems } from '../documents/problems.ts';
import { createEngine, prepareAgents } from '../engines/index.ts';
import { isV1 } from '../engines/opencode/dialects.ts';
import { describePrograms, engineSettings, installedPrograms, installedVersion } from '../engines/programs.ts';
import { requireBrowser } from '../evidence/browser/visit.ts';
import { checkCommands } from '../evidence/checks.ts';
import { surveyChecks } from '../repo/detect-checks.ts';
import { openCheckout, requireRecentGit } from '../repo/git.ts';
import { commandNames, listCommands, rolesOf } from '../workflows/commands.ts';
import { type Finding, ok, warning } from './finding.ts';
import { describeTurn, type LiveOptions, type LiveTurn, tryModels } from './live-check.ts';
import { hasV1Loader, pluginFolder, pluginState } from './plugin-files.ts';
import { sandboxFindings } from './sandbox-findings.ts';

type Examination = (project: Project) => Finding[] | Promise<Finding[]>;

const EXAMINATIONS: Record<string, Examination> = {
  async git({ root }) {
    await requireRecentGit(root);
    return ok((await openCheckout(root)).top);
  },

  locks() {
    // Without file locks no run can start. The probe changes nothing.
    isHeld(join(packageRoot, 'package.json'));
    return [];
  },

  roles({ root, config }) {
    const roles = [...new Set(['delegate', ...listCommands(root).flatMap(({ agents }) => Object.keys(agents))])].sort();
    return Object.keys(config.agents)
      .filter((role) => !roles.includes(role) && !role.endsWith('-reviewer'))
      .flatMap((role) => warning(`agents.${role} in the config is no role. Choose from ${roles.join(', ')}.`));
  },

  async engine(project) {
    const engine = createEngine(project);
    try {
      for (const name of commandNames(project.root)) await prepareAgents(rolesOf(project.root, name), project, engine);
      const { models } = await engine.catalog();
      return ok(`${project.config.engine.type}${models ? `, with ${plural(models.length, 'model')}` : ''}`);
    } finally {
      await engine.close();
    }
  },

  programs: async ({ root, config }) => ok(describePrograms(await installedPrograms(config, root))),

  async plugin({ root, config }) {
    const [local, global] = [pluginState(pluginFolder(root)), pluginState(pluginFolder())];
    if (local === 'outdated') return warning('It points at another copy of Lemnos or Node. Run `lemnos init`.');
    if (global === 'outdated')
      return warning('It points at another copy of Lemnos or Node. Run `lemnos init --global`.');
    if (local === 'missing' && global === 'missing')
      return warning('opencode has no slash commands yet. Run `lemnos init`.');
    const version = await installedVersion(engineSettings(config, 'opencode')?.command ?? ['opencode'], root);
    if (isV1(version) && ![pluginFolder(root), pluginFolder()].some(hasV1Loader))
      return warning(`opencode ${version} needs one more file. Run \`lemnos init\`.`);
    return ok(local === 'current' ? 'installed in this project' : 'installed for all projects');
  },

  checks(project) {
    const commands = checkCommands(project);
    const { verify } = project.config;
    const unused = surveyChecks(project.root).flatMap(({ command, leftOut }) => {
      const reason = verify ? !leftOut && !commands.includes(command) && '"verify" does not name it' : leftOut;
      return reason ? ok(`Left out \`${command}\`: ${reason}.`) : [];
    });
    const chosen = commands.length
      ? ok(`${commands.join('; ')} (${verify ? 'configured' : 'detected'})`)
      : warning('None found, so code will be unverified. Name some under "verify" in .lemnos/config.json.');
    return [...chosen, ...unused];
  },

  async browser(project) {
    const { browser } = project.config;
    if (browser) await requireBrowser(project, browser, currentStopSignal());
    return browser ? ok(`Chromium starts, and \`${browser.serve}\` is to serve the app.`) : [];
  },

  sandbox: (project) => sandboxFindings(project, currentStopSignal() ?? new AbortController().signal),

  documents({ root }) {
    const documents = new Documents(root);
    const problems = documentProblems(documents);
    return problems.length
      ? problems
      : ok(`${plural(documents.taskNames.length, 'task')}, ${plural(documents.featureNames.length, 'feature')}`);
  },
};

/**
 * Examines the set-up. It opens the project itself, so that a config that does not load is a finding too.
 * With `live`, it also pays for a turn on each model.
 */
export async function diagnose(openProject: () => Project, live?: LiveOptions) {
  const findings = await examine('config', () => ok(openProject().root));
  let models: LiveTurn[] | undefined;
  const tryEach = (options: LiveOptions) => async (project: Project) => {
    models = await tryModels(project, options);
    return models.map(
      (turn): Finding => ({ level: turn.error === undefined ? 'ok' : 'error', message: describeTurn(turn) }),
    );
  };
  if (findings[0]?.level === 'ok') {
    for (const [area, examination] of Object.entries({ ...EXAMINATIONS, ...(live && { live: tryEach(live) }) })) {
      findings.push(...(await examine(area, () => examination(openProject()))));
    }
  }
  return { ok: findings.every(({ level }) => level !== 'error'), findings, models };
}

async function examine(area: string, look: () => ReturnType<Examination>): Promise<(Finding & { area: string })[]> {
  try {
    return (await look()).map((finding) => ({ area, ...finding }));
  } catch (error) {
    return [{ area, level: 'error', message: messageOf(error) }];
  }
}
