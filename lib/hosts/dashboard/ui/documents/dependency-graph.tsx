import { useState } from 'preact/hooks';
import { dependenciesFirst } from '../../../../base/graph.ts';
import { t, word } from '../core/i18n.ts';
import { href } from '../core/route.ts';
import { Arrowhead } from '../parts/icon.tsx';
import { Dot, toneOf } from '../parts/indicators.tsx';
import { Empty, Spacer } from '../parts/layout.tsx';
import type { Task } from './types.ts';

const [WIDTH, HEIGHT, COLUMN, ROW] = [216, 64, 280, 88];

interface Placed {
  task: Task;
  x: number;
  y: number;
}

/** Tasks from left to right, each after those that it waits for. */
export function DependencyGraph({ tasks }: { tasks: Task[] }) {
  const [pointedAt, setPointedAt] = useState<string>();
  if (tasks.length === 0)
    return (
      <Empty
        icon="graph"
        title={t('No tasks yet')}
        text={t('Split a feature into tasks to see what waits for what.')}
      />
    );
  const places = layOut(tasks);
  const nodes = [...places.values()];
  const size = {
    width: `${Math.max(...nodes.map(({ x }) => x)) + WIDTH}px`,
    height: `${Math.max(...nodes.map(({ y }) => y)) + HEIGHT}px`,
  };
  return (
    <div class="graph">
      <div class="canvas" style={size}>
        <svg class="connectors" role="img" aria-label={t('Dependencies')}>
          <Arrowhead kind="flow" />
          {nodes.flatMap((to) =>
            to.task.dependsOn.map((path) => {
              const from = places.get(path);
              const lit = pointedAt === path || pointedAt === to.task.path;
              return (
                from && (
                  <path
                    key={path + to.task.path}
                    class={`flow ${lit ? 'lit' : ''}`}
                    d={edge(from, to)}
                    marker-end="url(#flow)"
                  />
                )
              );
            }),
          )}
        </svg>
        {nodes.map(({ task: { path, id, title, state, attention }, x, y }) => (
          <a
            key={path}
            class={`card node ${toneOf(attention ?? state)}`}
            href={href('documents', { path })}
            title={title}
            style={{ left: `${x}px`, top: `${y}px`, width: `${WIDTH}px`, height: `${HEIGHT}px` }}
            onMouseEnter={() => setPointedAt(path)}
            onFocus={() => setPointedAt(path)}
            onMouseLeave={() => setPointedAt(undefined)}
          >
            <div class="meta">
              <span class="id">{id}</span>
              <Spacer />
              <Dot state={attention ?? state} />
              {word(attention ?? state)}
            </div>
            <span class="clipped">{title}</span>
          </a>
        ))}
      </div>
    </div>
  );
}

/** A task goes one column past its last dependency, in the first free row from theirs. A cycle goes last. */
function layOut(tasks: Task[]): Map<string, Placed> {
  const byPath = new Map(tasks.map((task) => [task.path, task]));
  const ordered = dependenciesFirst(tasks, ({ dependsOn }) => dependsOn.flatMap((path) => byPath.get(path) ?? []));
  const places = new Map<string, Placed>();
  const taken = new Set<string>();
  for (const task of new Set([...ordered, ...tasks])) {
    const before = task.dependsOn.flatMap((path) => places.get(path) ?? []);
    const x = Math.max(0, ...before.map((place) => place.x + COLUMN));
    let y = before.length ? Math.min(...before.map((place) => place.y)) : 0;
    while (taken.has(`${x} ${y}`)) y += ROW;
    taken.add(`${x} ${y}`);
    places.set(task.path, { task, x, y });
  }
  return places;
}

/** An edge that skips columns runs between two rows, so that it passes behind no task. */
function edge(from: Placed, to: Placed): string {
  const gap = COLUMN - WIDTH;
  const [x1, y1, y2] = [from.x + WIDTH, from.y + HEIGHT / 2, to.y + HEIGHT / 2];
  const bend = (x: number, start: number, end: number) =>
    `C${x + gap / 2} ${start} ${x + gap / 2} ${end} ${x + gap} ${end}`;
  if (to.x - from.x === COLUMN) return `M${x1} ${y1}${bend(x1, y1, y2)}`;
  const lane = y1 + (y2 < y1 ? -ROW : ROW) / 2;
  return `M${x1} ${y1}${bend(x1, y1, lane)}H${to.x - gap}${bend(to.x - gap, lane, y2)}`;
}
