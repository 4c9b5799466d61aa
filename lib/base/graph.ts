/** The nodes that `node` depends on. */
export type Edges<Node> = (node: Node) => readonly Node[];

/** A closed path such as [a, b, a], if there is one. */
export function findCycle<Node>(nodes: readonly Node[], edges: Edges<Node>): Node[] | undefined {
  const ordered = new Set(dependenciesFirst(nodes, edges));
  // Every node left over waits on another that is left over, so following them must come round.
  const left = new Set(nodes.filter((node) => !ordered.has(node)));
  const path: Node[] = [];
  for (let [node] = left; node !== undefined; node = edges(node).find((next) => left.has(next))) {
    if (path.includes(node)) return [...path.slice(path.indexOf(node)), node];
    path.push(node);
  }
  return undefined;
}

/** The nodes, each after those of them that it depends on. Nodes on or behind a cycle are left out. */
export function dependenciesFirst<Node>(nodes: readonly Node[], edges: Edges<Node>): Node[] {
  const dependents = dependentsOf(nodes, edges);
  const waiting = new Map(nodes.map((node) => [node, new Set(edges(node).filter((next) => dependents.has(next)))]));
  const order = nodes.filter((node) => waiting.get(node)?.size === 0);
  for (const node of order) {
    for (const dependent of dependents.get(node) ?? []) {
      const open = waiting.get(dependent);
      if (open?.delete(node) && open.size === 0) order.push(dependent);
    }
  }
  return order;
}

/** Reverses the edges: for each node, the nodes that depend on it. */
export function dependentsOf<Node>(nodes: readonly Node[], edges: Edges<Node>): Map<Node, Node[]> {
  const dependents = new Map<Node, Node[]>(nodes.map((node) => [node, []]));
  for (const node of nodes) for (const dependency of edges(node)) dependents.get(dependency)?.push(node);
  return dependents;
}

/** All that `start` depends on, directly or not, nearest first. */
export function reachable<Node>(start: Node, edges: Edges<Node>): Node[] {
  const seen = new Set([start]);
  for (const node of seen) for (const next of edges(node)) seen.add(next);
  return [...seen].slice(1);
}
