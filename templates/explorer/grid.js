// The table itself. Rows are made once for a set of columns, and then only moved.
import { button, element, pageLink, scroller } from "./dom.js";
import { sortAfterClick } from "./selection.js";

const GROUP_SIZE = 10; // rows per tbody; the browser skips a group that is out of view
const NARROWEST = 0.8; // the share of its width that a column may shrink to
const LONG_TEXT = 60; // from here on a cell may be cut off, so its tooltip has all of it

function areSame(a, b) {
  return a.length === b.length && a.every((item, at) => item === b[at]);
}

function dataCell(column, row) {
  const { text } = column.cell(row);
  const cell = element("td", { className: column.kind }, element("span", {}, text));
  if (text.length > LONG_TEXT) cell.title = text;
  return cell;
}

export function grid(table, address, root) {
  const head = element("thead");
  const groups = Array.from({ length: Math.ceil(table.rows.length / GROUP_SIZE) }, () => element("tbody"));
  const whole = element("table", { className: "envdoc-rows" }, head, ...groups);
  const node = scroller(`Table of ${table.noun}s`, whole);
  const boxes = new Map(table.comparable ? table.rows.map((row) => [row, tickBox(row)]) : []);
  let lines = new Map();
  let shown = { columns: [], rows: [] };

  function tickBox(row) {
    const box = element("input", { type: "checkbox", ariaLabel: `Compare ${table.nameOf(row)}` });
    box.onchange = () => {
      const others = address.query.getAll("tick").filter((key) => key !== row.key);
      address.set({ tick: box.checked ? [...others, row.key] : others });
    };
    return box;
  }

  function lineOf(row) {
    if (!lines.has(row)) {
      const name = element("td", {}, pageLink(root + row.url, table.nameOf(row)));
      if (table.comparable) name.prepend(element("label", {}, boxes.get(row)));
      const cells = shown.columns.slice(1).map((column) => dataCell(column, row));
      lines.set(row, element("tr", { className: row.fails ? "fails" : "" }, name, ...cells));
    }
    return lines.get(row);
  }

  function heading(column) {
    const onclick = () => address.set({ sort: sortAfterClick(shown.sorts, column) });
    const properties = { scope: "col", className: column.kind, title: column.meaning, onclick };
    return element("th", properties, button(column.heading, null, { className: "envdoc-sorter" }));
  }

  function showColumns(columns) {
    lines = new Map();
    head.replaceChildren(element("tr", {}, ...columns.map(heading)));
    const widths = columns.slice(1).map(({ width }) => width);
    whole.style.setProperty("--first", `${columns[0].width}em`);
    whole.style.setProperty("--others", widths.map((width) => `minmax(0, ${width}fr)`).join(" ") || "0");
    whole.style.setProperty("--others-width", `${widths.reduce((sum, width) => sum + width, 0) * NARROWEST}em`);
  }

  function showRows(rows) {
    groups.forEach((group, at) => {
      const members = rows.slice(at * GROUP_SIZE, (at + 1) * GROUP_SIZE);
      group.replaceChildren(...members.map(lineOf));
      group.hidden = !members.length;
    });
  }

  // Ticking leaves the rows in place, and with them the focus.
  function show(selection) {
    const newColumns = !areSame(selection.columns, shown.columns);
    const newRows = !areSame(selection.rows, shown.rows);
    shown = selection;
    if (newColumns) showColumns(selection.columns);
    if (newColumns || newRows) showRows(selection.rows);
    const [first] = selection.sorts;
    selection.columns.forEach((column, at) => {
      const direction = first?.sign > 0 ? "ascending" : "descending";
      head.rows[0].cells[at].ariaSort = first?.column === column ? direction : null;
    });
    boxes.forEach((box, row) => (box.checked = selection.ticked.includes(row)));
    node.hidden = !selection.rows.length;
  }

  return { node, show };
}
