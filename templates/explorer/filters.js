// The filters that an address sets. Each has its name in the address, words for a reader, and a test of a row.
// It may have `columns` that must show with it, and say of a row that passes that it `isInDoubt` or `comesLater`.

// The keys of the columns that the reader has chosen, or else of the usual ones.
export function chosenColumns(table, address) {
  return address.list("columns").length ? address.list("columns") : table.usual;
}

// Each word is in a cell that shows, or among the row's further words. Rows that have them in their name come first.
function textFilter(table, address) {
  const text = address.get("text").trim();
  if (!text) return [];
  const words = text.toLowerCase().split(/\s+/);
  const keys = [...table.usual, ...chosenColumns(table, address), "status"];
  const columns = table.columns.filter(({ key }) => keys.includes(key));
  const hasAll = (found) => words.every((word) => found.toLowerCase().includes(word));
  const passes = (row) => hasAll([row.search, ...columns.map((column) => column.cell(row).text)].join(" "));
  return [{ name: "text", words: `“${text}”`, passes, comesLater: (row) => !hasAll(table.nameOf(row)) }];
}

// The options of a menu that the address chooses. Others are ignored, and case does not count in a list.
export function chosenOptions(menu, address) {
  if (menu.test === "has") return menu.options.filter(({ value }) => value === address.get(menu.key));
  const given = address.list(menu.key).map((value) => value.trim().toLowerCase());
  return menu.options.filter(({ value }) => given.includes(value.toLowerCase()));
}

const TESTS = {
  has: (values, chosen) => values.includes(chosen[0]),
  all: (values, chosen) => values.every((value) => chosen.includes(value)),
  none: (values, chosen) => !values.some((value) => chosen.includes(value)),
};

// A row for which the answer is unknown passes, but is in doubt.
function menuFilter(table, menu, address) {
  const chosen = chosenOptions(menu, address);
  if (!chosen.length) return [];
  const words = `${menu.title}: ${chosen.map(({ label }) => label).join(", ")}`;
  const values = chosen.map(({ value }) => value);
  const passes = (row) => menu.values(row) !== null && TESTS[menu.test](menu.values(row), values);
  const columns = chosen.flatMap(({ column }) => table.column(column) ?? []);
  const isInDoubt = (row) => columns.some((column) => column.isUnknown(row));
  return [{ name: menu.key, words, passes, columns, isInDoubt, comesLater: isInDoubt }];
}

export const ENDS = {
  min: { words: "at least", holds: (number, bound) => number >= bound },
  max: { words: "at most", holds: (number, bound) => number <= bound },
};

// A range passes when all of it is within the bound. An unknown number never does.
function boundFilters(column, address) {
  return Object.entries(ENDS).flatMap(([end, { words, holds }]) => {
    const name = `${end}.${column.key}`;
    const bound = Number(address.get(name).trim() || NaN);
    if (Number.isNaN(bound)) return [];
    const passes = (row) => {
      const { numbers } = column.cell(row);
      return numbers.length > 0 && numbers.every((number) => holds(number, bound));
    };
    return [{ name, words: `${column.heading} ${words} ${bound}`, passes, columns: [column] }];
  });
}

export function activeFilters(table, address) {
  return [
    ...textFilter(table, address),
    ...table.menus.flatMap((menu) => menuFilter(table, menu, address)),
    ...table.columns.filter(({ isNumeric }) => isNumeric).flatMap((column) => boundFilters(column, address)),
  ];
}
