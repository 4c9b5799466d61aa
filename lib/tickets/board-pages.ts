import { join } from 'node:path';
import Handlebars from 'handlebars';
import { UsageError } from '../base/errors.ts';
import { readText, writeAtomic } from '../base/files.ts';
import { oneLine } from '../base/text.ts';
import { boardOf } from './board.ts';
import type { TicketStore } from './store.ts';
import { compareText, isDone, type Ticket } from './ticket.ts';

const MARK = '<!-- Written by `lemnos ticket board`, which replaces it. -->';

const MARKDOWN = `# {{md title}}

{{#if goal}}
{{md goal}}

{{/if}}
{{donePoints}} of {{totalPoints}} points done.
{{#each columns}}

## {{md status}} ({{tickets.length}})
{{#each tickets}}
{{#if @first}}

{{/if}}
- **{{id}}** {{md title}} ({{md facts}}){{#if blocker}} **Blocked:** {{md blocker}}{{/if}}
{{/each}}
{{/each}}

${MARK}
`;

const HTML = `<!doctype html>
${MARK}
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{{title}}</title>
<style>
  :root { color-scheme: light dark; font: 14px/1.4 system-ui, sans-serif; }
  body { margin: 1.5rem; }
  main { display: grid; grid-template-columns: repeat(auto-fit, minmax(12rem, 1fr)); gap: .75rem; align-items: start; }
  section { background: #8882; border-radius: .5rem; padding: .5rem; }
  h2 { font-size: 1rem; margin: .25rem; }
  article { background: Canvas; border-radius: .35rem; margin-top: .5rem; padding: .5rem; overflow-wrap: anywhere; }
  article p { margin: .25rem 0 0; }
  small { opacity: .75; }
  .blocker { border-left: 3px solid #d33; padding-left: .4rem; }
</style>
<h1>{{title}}</h1>
{{#if goal}}<p>{{goal}}</p>{{/if}}
<p>{{donePoints}} of {{totalPoints}} points done.</p>
<main>
{{#each columns}}
  <section>
    <h2>{{status}} ({{tickets.length}})</h2>
    {{#each tickets}}
    <article>
      <b>{{id}}</b> {{title}}
      <p><small>{{facts}}</small></p>
      {{#if blocker}}<p class="blocker">Blocked: {{blocker}}</p>{{/if}}
    </article>
    {{/each}}
  </section>
{{/each}}
</main>
</html>
`;

/** Writes the board of `sprintId`, else of the newest active sprint, else of the unplanned tickets. */
export async function writeBoardPages(store: TicketStore, folder: string, sprintId?: string): Promise<string[]> {
  const view = boardView(store, sprintId);
  const md = (text: string) => oneLine(text).replace(/[\\`*_[\]<>&#~|]/g, '\\$&');
  const pages = Object.entries({
    [join(folder, 'board.md')]: Handlebars.compile(MARKDOWN, { noEscape: true })(view, { helpers: { md } }),
    [join(folder, 'board.html')]: Handlebars.compile(HTML)(view),
  });
  for (const [path] of pages) {
    if (readText(path, Infinity)?.includes(MARK) === false) {
      throw new UsageError('exists', `${path} was not written by Lemnos. Move it, or choose another folder.`);
    }
  }
  for (const [path, page] of pages) await writeAtomic(path, page);
  return pages.map(([path]) => path);
}

function boardView(store: TicketStore, sprintId?: string) {
  const sprints = store.sprints().sort((a, b) => compareText(a.created_at, b.created_at));
  const id = sprintId ?? sprints.findLast(({ status }) => status === 'active')?.id ?? null;
  const tickets = store.all().filter(({ sprint }) => sprint === id);
  const points = (some: Ticket[]) => String(some.reduce((sum, { story_points }) => sum + story_points, 0));
  return {
    title: `${store.name}: ${id ? `sprint ${id}` : 'unplanned tickets'}`,
    goal: sprints.find((sprint) => sprint.id === id)?.goal,
    totalPoints: points(tickets),
    donePoints: points(tickets.filter(isDone)),
    columns: Object.entries(boardOf(tickets)).map(([status, column]) => ({ status, tickets: column.map(card) })),
  };
}

function card({ id, title, priority, role, stage, assignee, story_points, blocked, blocker }: Ticket) {
  const facts = [priority, role, stage, assignee, story_points && `${story_points} pt`].filter(Boolean).join(', ');
  return { id, title, facts, blocker: blocked ? (blocker ?? 'no reason given') : null };
}
