// Unpacks what render/explorer.py wrote into columns, menus and rows that are easy to ask.

function unpackColumn(column, at) {
  // Infinity is text in JSON.
  const cells = column.cells.map(([text, rank, value]) => ({ text, rank, numbers: [value ?? []].flat().map(Number) }));
  const isNumeric = column.kind === "number" || column.kind === "range";
  const cell = (row) => cells[row.cells[at]];
  return { ...column, isNumeric, cell, isUnknown: (row) => column.unknown.includes(cell(row).text) };
}

function unpackMenu(menu, at) {
  return { ...menu, values: (row) => row.values[at] };
}

// On a suite's page, the rows are that suite's alone.
export function unpack(data, suite) {
  const columns = data.columns.map(unpackColumn);
  const menus = data.menus.map(unpackMenu);
  const column = (key) => columns.find((one) => one.key === key);
  const rows = data.rows.filter((row) => suite === undefined || column("suite").cell(row).text === suite);
  const suites = new Set(column("suite") ? rows.map((row) => column("suite").cell(row).text) : []);
  const isNeeded = (key) => key !== "suite" || suites.size > 1;
  return {
    ...data,
    rows,
    columns,
    column,
    menus: menus.filter(({ key }) => isNeeded(key)),
    usual: data.usual.filter(isNeeded),
    nameOf: (row) => columns[0].cell(row).text,
  };
}
