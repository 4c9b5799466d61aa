export interface GraphNode {
  key: string;
  label: string;
  /** The keys of the nodes that this one waits for. */
  dependsOn: string[];
}

/** A flowchart with an arrow from each node to those that wait for it. */
export function mermaidGraph(nodes: GraphNode[]): string {
  const names = new Map(nodes.map(({ key }, index) => [key, `n${index}`]));
  // A title must stay a label, whatever it holds.
  const escaped = (label: string) => label.replace(/["#&<>`\n]/g, (character) => `#${character.codePointAt(0)};`);
  const lines = [
    ...nodes.map(({ key, label }) => `${names.get(key)}["${escaped(label)}"]`),
    ...nodes.flatMap(({ key, dependsOn }) =>
      dependsOn.filter((other) => names.has(other)).map((other) => `${names.get(other)} --> ${names.get(key)}`),
    ),
  ];
  return ['graph TD', ...lines].join('\n  ');
}
