import { join } from 'node:path';
import { parse } from 'jsonc-parser';
import { ensureIgnoredFolder, listFolder } from '../../base/files.ts';
import { CMAKE_BUILD } from '../../base/project.ts';
import { shellWord } from '../../base/text.ts';
import { composerScripts, denoTasks } from '../command-steps.ts';
import { type Candidate, type Ecosystem, has, read } from './ecosystem.ts';
import { screened } from './side-effects.ts';

const commands = (...lines: string[]): Candidate[] => lines.map((command) => ({ command }));

function ecosystem(manifest: RegExp, detect: (folder: string, manifests: string[]) => Candidate[]): Ecosystem {
  return {
    manifest,
    detect(folder) {
      const manifests = listFolder(folder).filter((name) => manifest.test(name));
      return manifests.length ? detect(folder, manifests) : [];
    },
  };
}

const goModules = ecosystem(/^go\.(?:mod|work)$/, (folder) => {
  // In a workspace, ./... does not reach into other modules.
  const uses = read(folder, 'go.work')
    .replace(/\/\/.*/g, '')
    .match(/^use\s*(?:\([^)]*|.*)/gm) ?? ['.'];
  const modules = uses.join(' ').match(/(?<![\w/])\.[^\s"()]*/g) ?? ['.'];
  const packages = modules.map((path) => shellWord(`${path.replace(/\/$/, '')}/...`)).join(' ');
  return commands(`go vet ${packages}`, `go test ${packages}`);
});

export const go: Ecosystem = { ...goModules, coversSubfolders: (folder) => has(folder, 'go.work') };

export const cargo = ecosystem(/^Cargo\.toml$/, (folder) => {
  const workspace = /^\[workspace[\].]/m.test(read(folder, 'Cargo.toml')) ? ' --workspace' : '';
  return commands(`cargo test${workspace} --no-fail-fast`);
});

export const cmake = ecosystem(/^CMakeLists\.txt$/, (folder) => {
  const { workflowPresets = [] } = parse(read(folder, 'CMakePresets.json')) ?? {};
  // Visual Studio holds several configurations in one folder. It builds Debug, and ctest must be told so.
  const configuration = process.platform === 'win32' ? ' -C Debug' : '';
  return commands(
    workflowPresets.some(({ name }: { name: string }) => name === 'verify')
      ? 'cmake --workflow --preset verify'
      : `cmake -S . -B ${CMAKE_BUILD} && cmake --build ${CMAKE_BUILD} && ctest --test-dir ${CMAKE_BUILD}${configuration} --output-on-failure`,
  );
});

/** Keeps the folder that a detected CMake check builds in out of git, and so out of the diff. */
export function ignoreCMakeBuild(folder: string, command: string): void {
  if (command.includes(CMAKE_BUILD)) ensureIgnoredFolder(join(folder, CMAKE_BUILD));
}

export const maven = ecosystem(/^pom\.xml$/, (folder) => {
  const goal = /<goal>(apply|format|sort)<\/goal>/.exec(read(folder, 'pom.xml'))?.[1];
  const command = `${has(folder, 'mvnw') ? './mvnw' : 'mvn'} test --batch-mode`;
  return [{ command, leftOut: goal && `pom.xml runs the goal \`${goal}\`, which rewrites files` }];
});

export const gradle = ecosystem(/^(?:build|settings)\.gradle(?:\.kts)?$/, (folder) => {
  // Without cleanTest, Gradle skips tests that it has run before, and writes no report.
  const command = `${has(folder, 'gradlew') ? './gradlew' : 'gradle'} cleanTest test --continue`;
  return [{ command, leftOut: has(folder, 'pom.xml') ? 'Maven builds this project too' : undefined }];
});

export const dotnet = ecosystem(/\.(?:slnx?|[cf]sproj|vbproj)$/, (_, manifests) => {
  if (manifests.length === 1) return commands('dotnet test');
  const solutions = manifests.filter((name) => /\.slnx?$/.test(name));
  return commands(...(solutions.length ? solutions : manifests).map((name) => `dotnet test ${shellWord(name)}`));
});

export const ruby = ecosystem(/^(?:Rakefile|\.rspec)$/, (folder) => {
  const rakefile = read(folder, 'Rakefile');
  const run = (line: string) => commands(has(folder, 'Gemfile') ? `bundle exec ${line}` : line);
  if (/TestTask|task[ (]+(?::|["'])?test\b/.test(rakefile)) return run('rake test');
  if (/RSpec::Core::RakeTask|task[ (]+(?::|["'])?spec\b/.test(rakefile)) return run('rake spec');
  if (has(folder, '.rspec')) return run('rspec');
  return rakefile.includes('load_tasks') && has(folder, 'test') ? run('rake test') : [];
});

export const deno = ecosystem(/^deno\.jsonc?$/, (folder) => {
  const tasks = ['lint', 'check', 'test'].filter((name) => denoTasks(folder)[name]);
  // Beside package.json, deno.json may only serve to publish the package.
  const builtIn = has(folder, 'package.json') ? [] : ['lint', 'test'];
  return ['lint', 'check', 'test'].flatMap((name) =>
    tasks.includes(name)
      ? screened(folder, `deno task ${name}`)
      : builtIn.includes(name)
        ? commands(`deno ${name}`)
        : [],
  );
});

export const composer = ecosystem(/^composer\.json$/, (folder) => {
  const scripts = ['lint', 'phpstan', 'analyse', 'check', 'test'].filter((name) => composerScripts(folder)[name]);
  const hasPhpunit = !scripts.includes('test') && has(folder, 'phpunit.xml', 'phpunit.xml.dist', 'phpunit.dist.xml');
  return [
    ...scripts.map((name) => screened(folder, `composer run-script ${name}`)),
    ...(hasPhpunit ? commands('vendor/bin/phpunit') : []),
  ];
});
