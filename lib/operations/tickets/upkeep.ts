import { resolve } from 'node:path';
import * as z from 'zod';
import { plural } from '../../base/text.ts';
import { boardOf } from '../../tickets/board.ts';
import { examine } from '../../tickets/doctor/examine.ts';
import { repair } from '../../tickets/doctor/repair.ts';
import { ticketOperation } from './define.ts';
import { summary } from './present.ts';

export const upkeepOperations = [
  ticketOperation('board', {
    description: 'Show the tickets by status.',
    input: { sprint: z.string().optional(), out: z.string().optional().describe('Folder for board.md and board.html') },
    async run(store, { sprint, out }, { directory, onProgress }) {
      if (out !== undefined) {
        const { writeBoardPages } = await import('../../tickets/board-pages.ts');
        for (const page of await writeBoardPages(store, resolve(directory, out), sprint)) {
          onProgress({ log: `Wrote ${page}` });
        }
      }
      return boardOf(store.all().filter((ticket) => (sprint ?? ticket.sprint) === ticket.sprint));
    },
    present: (board) =>
      Object.entries(board)
        .map(([status, tickets]) => [`${status} (${tickets.length})`, ...tickets.map(summary)].join('\n  '))
        .join('\n'),
  }),
  ticketOperation('doctor', {
    description: 'Check the store for damage.',
    input: {
      fix: z.boolean().optional().describe('Repair what is safe'),
      renumber: z.boolean().optional().describe('Also give clashing tickets new ids'),
    },
    async run(store, { fix, renumber }) {
      const fixed =
        fix || renumber ? await store.transact((transaction) => repair(transaction, store.folder, { renumber })) : [];
      return { ...examine(store.folder), fixed };
    },
    present: ({ inconsistencies, warnings, fixed, ok }) =>
      [
        ...fixed.map((line) => `fixed    ${line}`),
        ...warnings.map((line) => `warning  ${line}`),
        ...inconsistencies.map((line) => `problem  ${line}`),
        ok ? 'The store is sound.' : `${plural(inconsistencies.length, 'problem')}.`,
      ].join('\n'),
    exitCode: ({ ok }) => (ok ? 0 : 1),
  }),
];
