// The table itself. Each row's line is made once, and then only moved.
import { button, element, labelled, pageLink, scroller } from "./dom.js";
import { sortAfterClick } from "./selection.js";

const GROUP_SIZE = 6; // rows per tbody; the browser skips a group that is out of view
const NARROWEST = 0.7; // the share of its width that a column may shrink to
const WIDEST_WORD = 13; // em
const LONG_TEXT = 60; // from here on a cell may be cut off, so its tooltip has all of it

function areSame(a, b) {
  return a.length === b.length && a.every((item, at) => item === b[at]);
}

function dataCell(column, row) {
  const { text } = column.cell(row);
  if (column.isUnknown(row) && text === "?") return element("td", { className: `${column.kind} unknown` }, "unknown");
  if (text.length < LONG_TEXT) return element("td", { className: column.kind }, text);
  return element("td", { className: column.kind, title: text }, element("span", {}, text));
}

// How wide a column must be, in em, for none of its words to break. A line may end after a hyphen.
function longestWord(column, font) {
  const pen = element("canvas").getContext("2d");
  pen.font = `bold 100px ${font}`;
  const texts = [`${column.heading}__`, "unknown", ...column.cells.map(([text]) => text)]; // a heading has an arrow
  const words = new Set(texts.flatMap((text) => text.split(/\s+|(?<=[a-z]-)/)));
  const longest = [...words].sort((a, b) => b.length - a.length).slice(0, 5);
  return Math.min(WIDEST_WORD, Math.max(...longest.map((word) => pen.measureText(word).width / 100))) + 1;
}

// Takes a line from one set of columns to another, and leaves alone the cells that stay.
function changeCells(line, before, after, makeCell) {
  for (let at = before.length - 1; at >= 0; at--) {
    if (!after.includes(before[at])) line.deleteCell(at);
  }
  after.forEach((column, at) => {
    if (!before.includes(column)) line.insertBefore(makeCell(column), line.children[at] ?? null);
  });
}

export function grid(table, address, root) {
  const headings = element("tr");
  const groups = Array.from({ length: Math.ceil(table.rows.length / GROUP_SIZE) }, () => element("tbody"));
  const whole = element("table", { className: "envdoc-rows" }, element("thead", {}, headings), ...groups);
  const node = scroller(`Table of ${table.noun}s`, whole);
  const lines = new Map(table.rows.map((row) => [row, element("tr", { className: row.fails ? "fails" : "" })]));
  const boxes = new Map(table.comparable ? table.rows.map((row) => [row, tickBox(row)]) : []);
  let shown = { columns: [], rows: [] };

  function tickBox(row) {
    // With autocomplete, the browser would save every box at each step of the history.
    const box = element("input", { type: "checkbox", autocomplete: "off", ariaLabel: `Compare ${table.nameOf(row)}` });
    box.onchange = () => {
      const others = address.query.getAll("tick").filter((key) => key !== row.key);
      address.set({ tick: box.checked ? [...others, row.key] : others });
    };
    return box;
  }

  function nameCell(row) {
    const cell = element("td", {}, pageLink(root + row.url, table.nameOf(row)));
    if (table.comparable) cell.prepend(labelled(boxes.get(row)));
    return cell;
  }

  function heading(column) {
    const onclick = () => address.set({ sort: sortAfterClick(shown.sorts, column) });
    const properties = { scope: "col", className: column.kind, title: column.meaning, onclick };
    return element("th", properties, button(column.heading, null, { className: "envdoc-sorter" }));
  }

  function showColumns(columns) {
    changeCells(headings, shown.columns, columns, heading);
    for (const [row, line] of lines) {
      const makeCell = (column) => (column === columns[0] ? nameCell(row) : dataCell(column, row));
      changeCells(line, shown.columns, columns, makeCell);
    }
    const font = getComputedStyle(whole).fontFamily;
    const least = columns.slice(1).map((column) => Math.max(column.width * NARROWEST, longestWord(column, font)));
    const tracks = columns.slice(1).map(({ width }, at) => `minmax(${least[at]}em, ${width}fr)`);
    whole.style.setProperty("--first", `${columns[0].width}em`);
    whole.style.setProperty("--others", tracks.join(" ") || "0");
    whole.style.setProperty("--others-width", `${least.reduce((sum, width) => sum + width, 0)}em`);
  }

  // A group that keeps its rows is left alone, and with it the focus.
  function showRows(rows) {
    groups.forEach((group, at) => {
      const members = rows.slice(at * GROUP_SIZE, (at + 1) * GROUP_SIZE).map((row) => lines.get(row));
      if (!areSame(members, group.children)) group.replaceChildren(...members);
      group.hidden = !members.length;
    });
  }

  function show(selection) {
    if (!areSame(selection.columns, shown.columns)) showColumns(selection.columns);
    showRows(selection.rows);
    for (const row of selection.rows) lines.get(row).classList.toggle("doubtful", selection.isInDoubt(row));
    shown = selection;
    const [first] = selection.sorts;
    const direction = first?.sign > 0 ? "ascending" : "descending";
    selection.columns.forEach((column, at) => {
      headings.cells[at].ariaSort = first?.column === column ? direction : null;
    });
    boxes.forEach((box, row) => (box.checked = selection.ticked.includes(row)));
    node.hidden = !selection.rows.length;
  }

  return { node, show };
}
