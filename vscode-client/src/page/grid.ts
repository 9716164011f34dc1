/** Gives each node of the graph a column and a row, so that edges point right where they can. */

import type { Graph } from "../protocol";

export interface Cell {
  column: number;
  row: number;
}

export function gridOf({ nodes, edges }: Graph): Map<string, Cell> {
  const after = (id: string) => edges.filter(({ start }) => start === id).map(({ end }) => end);
  const [seen, order] = [new Set<string>(), [] as string[]];
  function visit(id: string): void {
    if (!seen.has(id)) {
      seen.add(id);
      after(id).forEach(visit);
      order.unshift(id);
    }
  }
  nodes.forEach(({ id }) => visit(id));

  // In this order only an edge that closes a cycle points back.
  const columns = new Map(order.map((id) => [id, 0]));
  const columnOf = (id: string) => columns.get(id) ?? 0;
  order.forEach((id, place) => {
    for (const next of after(id).filter((each) => order.indexOf(each) > place)) {
      columns.set(next, Math.max(columnOf(next), columnOf(id) + 1));
    }
  });

  const cells = new Map<string, Cell>();
  let row = 0;
  function place(id: string): void {
    const [column, first] = [columnOf(id), row];
    cells.set(id, { column, row });
    for (const next of after(id)) {
      if (columnOf(next) === column + 1 && !cells.has(next)) {
        place(next);
      }
    }
    row = Math.max(row, first + 1);
  }
  order.filter((id) => columnOf(id) === 0).forEach(place);
  return cells;
}
