// The filters that an address sets. Each has its name in the address, words for a reader, and a test of a row.

function textFilter(table, address) {
  const text = address.get("text").trim();
  if (!text) return [];
  const words = text.toLowerCase().split(/\s+/);
  const isNamed = (row) => words.every((word) => row.search.includes(word));
  const isDescribed = (row) => words.every((word) => row.search.includes(word) || row.described.includes(word));
  // Descriptions mention other envs, so they count only where no name matches.
  return [{ name: "text", words: `“${text}”`, passes: table.rows.some(isNamed) ? isNamed : isDescribed }];
}

// The values of a menu that the address chooses. Others are ignored, and case does not count in a list.
export function chosenValues(menu, address) {
  const known = [...menu.labels.keys()];
  if (menu.test === "has") return known.filter((value) => value === address.get(menu.key));
  const given = address.list(menu.key).map((value) => value.trim().toLowerCase());
  return known.filter((value) => given.includes(value.toLowerCase()));
}

const TESTS = {
  has: (values, chosen) => values.includes(chosen[0]),
  all: (values, chosen) => values.every((value) => chosen.includes(value)),
  none: (values, chosen) => !values.some((value) => chosen.includes(value)),
};

function menuFilter(menu, address) {
  const chosen = chosenValues(menu, address);
  if (!chosen.length) return [];
  const words = `${menu.title}: ${chosen.map((value) => menu.labels.get(value)).join(", ")}`;
  const passes = (row) => menu.values(row) !== null && TESTS[menu.test](menu.values(row), chosen);
  return [{ name: menu.key, words, passes }];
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
    return [{ name, words: `${column.heading} ${words} ${bound}`, passes, column }];
  });
}

export function activeFilters(table, address) {
  return [
    ...textFilter(table, address),
    ...table.menus.flatMap((menu) => menuFilter(menu, address)),
    ...table.columns.filter(({ isNumeric }) => isNumeric).flatMap((column) => boundFilters(column, address)),
  ];
}
