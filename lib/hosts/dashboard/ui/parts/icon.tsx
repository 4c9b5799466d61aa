const CIRCLE = 'M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2z';

const PATHS = {
  inbox: 'M2 9l2-6h8l2 6v4H2zM2 9h3.5l1 2h3l1-2H14',
  archive: 'M2 3h12v3H2zM3 6v7h10V6M6.5 8.5h3',
  board: 'M2.5 2.5h3v11h-3zM6.5 2.5h3v7h-3zM10.5 2.5h3v9h-3z',
  pipeline: 'M2.5 3 8 13.5 13.5 3',
  document: 'M4 2h5.5L12.5 5v9H4zM9 2v3.5h3.5M6 8.5h4.5M6 11h4.5',
  runs: 'M1.5 8h3l2-5 3 10 2-5h3',
  fleet: 'M8 2 2 5l6 3 6-3zM2 8l6 3 6-3M2 11l6 3 6-3',
  settings:
    'M2 4.5h7M12 4.5h2M2 11.5h2M7 11.5h7M10.5 3a1.5 1.5 0 1 0 0 3 1.5 1.5 0 0 0 0-3zM5.5 10a1.5 1.5 0 1 0 0 3 1.5 1.5 0 0 0 0-3z',
  graph: 'M2 6.5h3.5v3H2zM10.5 2.5H14v3h-3.5zM10.5 10.5H14v3h-3.5zM5.5 8H8M10.5 4H8v8h2.5',
  table: 'M2 3h12v10H2zM2 6.5h12M6.5 3v10',
  plus: 'M8 3v10M3 8h10',
  close: 'M4 4l8 8M12 4l-8 8',
  check: 'M3 8.5 6.5 12 13 4.5',
  search: 'M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9zM10.5 10.5 14 14',
  play: 'M4.5 3v10L13 8z',
  stop: 'M4 4h8v8H4z',
  alert: 'M8 2.2 14.3 13.3H1.7zM8 6.5v3M8 11.4v.1',
  back: 'M6 3 2.5 6.5 6 10M2.5 6.5H10a3.25 3.25 0 0 1 0 6.5H8',
  chevron: 'M6 4l4 4-4 4',
  todo: 'M2.5 2.5h11v11h-11zM5.5 8l2 2 3-4',
  sprint: 'M3.5 14V2.5h9l-2 3 2 3h-9',
  edit: 'M2.5 13.5l.7-3.2 7.6-7.6 2.5 2.5-7.6 7.6z',
  branch:
    'M4.5 2v8M4.5 10a1.8 1.8 0 1 0 0 3.6 1.8 1.8 0 0 0 0-3.6zM11.5 2.5a1.8 1.8 0 1 0 0 3.6 1.8 1.8 0 0 0 0-3.6zM11.5 6.1c0 3-2 5.5-5.2 5.7',
  shield: 'M8 1.8 13 3.5V8c0 3-2.2 5.2-5 6.2C5.2 13.2 3 11 3 8V3.5z',
  terminal: 'M3 4.5 6.5 8 3 11.5M8.5 12H13',
  keyboard: 'M1.5 4h13v8h-13zM4.5 6.7h.1M8 6.7h.1M11.5 6.7h.1M5 9.5h6',
  theme: `${CIRCLE}M8 2v12M8 5l3-2M8 8.5l5-3.5M8 12l5.8-4`,
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}

/** An arrowhead for the lines of a drawing, which name it as `url(#<kind>)`. */
export function Arrowhead({ kind }: { kind: 'flow' | 'send-back' }) {
  return (
    <marker
      id={kind}
      class={kind}
      viewBox="0 0 8 8"
      refX="8"
      refY="4"
      markerWidth="7"
      markerHeight="7"
      markerUnits="userSpaceOnUse"
      orient="auto"
    >
      <path d="M0 0 8 4 0 8z" />
    </marker>
  );
}
