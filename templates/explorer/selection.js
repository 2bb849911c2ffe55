// What an address selects of a table: its rows in their order, and its columns.
import { activeFilters, chosenColumns } from "./filters.js";

const MOST_SORTS = 3;

// The first sort decides, and later ones break its ties.
function sortsOf(table, address) {
  const sorts = address.list("sort").map((name) => ({
    name,
    column: table.column(name.replace(/^-/, "")),
    sign: name.startsWith("-") ? -1 : 1,
  }));
  return sorts.filter(({ column }) => column);
}

// The address's `sort` after a click on a heading.
export function sortAfterClick(sorts, column) {
  const turns = sorts[0]?.column === column && sorts[0].sign > 0;
  const earlier = sorts.filter((sort) => sort.column !== column).map(({ name }) => name);
  return [turns ? `-${column.key}` : column.key, ...earlier].slice(0, MOST_SORTS).join(",");
}

// A negative rank is a cell with no value. It comes last in either direction, -1 before -2.
function compareRanks(a, b, sign) {
  return a < 0 || b < 0 ? b - a : sign * (a - b);
}

function sorted(rows, sorts, filters) {
  const lateness = new Map(rows.map((row) => [row, filters.filter((filter) => filter.comesLater?.(row)).length]));
  return [...rows].sort((a, b) => {
    for (const { column, sign } of sorts) {
      const order = compareRanks(column.cell(a).rank, column.cell(b).rank, sign);
      if (order) return order;
    }
    return lateness.get(a) - lateness.get(b);
  });
}

// Rows that fail show when they are asked for, or when nothing else matches.
export function matching(table, address, filters) {
  const all = table.rows.filter((row) => filters.every(({ passes }) => passes(row)));
  const working = all.filter((row) => !row.fails);
  const showsFailing = Boolean(address.get("failing")) || !working.length;
  return { rows: showsFailing ? all : working, failing: all.length - working.length, showsFailing };
}

// These show whatever is chosen: the name, what tells why a row passes a filter, and the status of rows that fail.
function neededColumns(table, filters, rows) {
  const status = rows.some((row) => row.fails) ? [table.column("status")] : [];
  return [table.columns[0], ...filters.flatMap((filter) => filter.columns ?? []), ...status];
}

export function select(table, address) {
  const filters = activeFilters(table, address);
  const sorts = sortsOf(table, address);
  const found = matching(table, address, filters);
  const ticks = [...new Set(address.query.getAll("tick"))];
  const [needed, chosen] = [neededColumns(table, filters, found.rows), chosenColumns(table, address)];
  return {
    ...found,
    filters,
    sorts,
    rows: sorted(found.rows, sorts, filters),
    isInDoubt: (row) => filters.some((filter) => filter.isInDoubt?.(row)),
    needed,
    columns: table.columns.filter((column) => needed.includes(column) || chosen.includes(column.key)),
    ticked: ticks.flatMap((key) => table.rows.find((row) => row.key === key) ?? []),
  };
}
