// A new user's first feature: the installed package, in the real TUI, from /auto_feature to /fleet accept.
// `init` turns the sandbox on, so all of it is sandboxed.
import { describe, expect, test } from 'vitest';
import { filesOn } from '../support/fleet.ts';
import { installPackage } from '../support/install.ts';
import { opencodeSandbox } from '../support/opencode.ts';
import { lacks } from '../support/programs.ts';
import { decomposition, proposedTask } from '../support/replies.ts';
import { openTerminal } from '../support/tui.ts';

const decompose = decomposition([
  proposedTask('Sign up'),
  proposedTask('Log in', { phase: 2, dependsOn: ['Sign up'] }),
  proposedTask('Log out', { phase: 2, dependsOn: ['Sign up'] }),
]);

/** Declares a test for each of `projects`, which need `programs`. */
export function testJourneys(projects: object, ...programs: string[]) {
  describe.skipIf(lacks('tmux', 'bwrap', 'socat', ...programs))('a feature of three tasks', () => {
    test.each(Object.keys(projects))('is delivered in %s', async (name) => {
      const { folder, files, write, prepare, untouched, level } = projects[name];
      const { box } = await opencodeSandbox(files, { decompose, implement: { write } });
      prepare(box);
      const { lemnos } = await installPackage(box, 'npm pack', box.path(folder));
      await lemnos('init');
      expect((await lemnos('doctor')).stdout).not.toMatch(/^(?:warning|error)/m);

      const tui = openTerminal(box, `cd ${folder} && opencode --standalone`);
      await tui.shows('Build · standard');
      for (const [line, answer] of [
        ['/auto_feature accounts for customers', /Next +\/feature_decompose 100/],
        ['/feature_decompose 100', /Next +\/auto_plan 100_1_10/],
        ['/auto_plan 100_1_10', /Next +\/orch 100_1_10/],
        ['/to_tickets 100', /T-004 +created/],
        ['/fleet enable', 'The fleet is on'],
        ['/fleet run', /3 tickets landed.*Sandbox +yes.*Next +\/fleet accept/s],
        ['/fleet accept', /Merged/],
      ]) {
        await tui.enter(line);
        await tui.shows(answer, { timeout: 300_000 });
      }

      expect(filesOn(box, 'main').filter((file) => !(file in files))).toHaveLength(3 * Object.keys(write).length);
      expect(box.git('log', '--format=%(trailers:key=Lemnos-Verified,valueonly)').match(/yes/g)).toHaveLength(3);
      expect(box.git('log', '-1', '--format=%B', 'lemnos/integration')).toContain(`Lemnos-Evidence: ${level}`);
      expect(box.git('status', '--porcelain', '--untracked-files=no').split('\n').filter(Boolean)).toEqual(untouched);
    });
  });
}
