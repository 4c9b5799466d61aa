import { dirname, join } from 'node:path/posix';
import { log, unblock } from '../changes.ts';
import type { TicketFolder } from '../folder.ts';
import { rewriteTicket } from '../format/write.ts';
import { META_FILE, splitId } from '../meta.ts';
import { isDone } from '../ticket.ts';
import type { TicketFile } from '../ticket-file.ts';
import type { Transaction } from '../transaction.ts';
import { lowCounters, mergeMeta, type Survey, survey } from './survey.ts';

/** Repairs what needs no judgement, and says what it did. Ids change only with `renumber`, as people may know them. */
export function repair(transaction: Transaction, folder: TicketFolder, { renumber = false } = {}): string[] {
  const found = survey(folder);
  return [
    ...repairMeta(transaction, folder, found),
    ...(renumber ? renumberClashes(transaction, found) : []),
    ...found.sound
      .filter(({ ticket }) => isDone(ticket) && ticket.blocked)
      .map(({ ticket }) => `${transaction.edit(ticket.id, unblock).id}: cleared the block, as it is done.`),
  ];
}

function* repairMeta(transaction: Transaction, folder: TicketFolder, { sound, merged }: Survey): Generator<string> {
  const readable = folder.readMeta();
  const meta = readable ?? mergeMeta(folder.readMetaText());
  if (!meta) return;
  const tickets = [...sound, ...merged.map(({ ours }) => ours)].map(({ ticket }) => ticket);
  const low = lowCounters(meta, tickets);
  if (!readable || low.size) transaction.replaceMeta(meta);
  if (!readable) yield `${META_FILE}: joined both sides of a merge conflict.`;
  for (const [prefix, number] of low) {
    meta.seq.set(prefix, number);
    yield `${META_FILE}: raised counter ${prefix} to ${number}.`;
  }
}

function* renumberClashes(transaction: Transaction, { sound, merged, duplicates }: Survey): Generator<string> {
  const underNewId = ({ file, raw, ticket }: TicketFile) => {
    const oldId = ticket.id;
    const renumbered = { ...structuredClone(ticket), id: transaction.mintId(splitId(oldId)?.prefix ?? oldId) };
    log(renumbered, `renumbered from ${oldId}`);
    const mentions = sound.filter(({ ticket }) => ticket.epic === oldId || ticket.depends_on.includes(oldId));
    const advice = mentions.length ? ` Check which is meant in ${mentions.map(({ file }) => file).join(', ')}.` : '';
    return {
      newFile: join(dirname(file), `${renumbered.id}.md`),
      newRaw: rewriteTicket(raw, renumbered),
      report: `${file}: "${ticket.title}" was ${oldId}, and is now ${renumbered.id}.${advice}`,
    };
  };
  for (const { file, ours, theirs } of merged) {
    const { newFile, newRaw, report } = underNewId(theirs);
    transaction.put(newFile, newRaw);
    transaction.put(file, ours.raw);
    yield report;
  }
  for (const { copy: duplicate } of duplicates) {
    const { newFile, newRaw, report } = underNewId(duplicate);
    transaction.put(duplicate.file, newRaw);
    transaction.rename(duplicate.file, newFile);
    yield report;
  }
}
