// The ticked rows side by side, in a dialog.
import { button, element, labelled, pageLink, scroller } from "./dom.js";

function loadScript(src) {
  return new Promise((onload, onerror) => document.head.append(element("script", { src, onload, onerror })));
}

// What a row lacks is absent, unless the row fails: then nobody could look.
function valueOf(row, known, name) {
  if (Object.hasOwn(known, name)) return known[name];
  return row.fails ? null : "absent";
}

// An unknown value differs from nothing.
function factLine(name, values) {
  const differs = new Set(values.filter((value) => value !== null)).size > 1;
  const cell = (value) => element("td", { className: value === null ? "unknown" : "" }, value ?? "unknown");
  const title = element("th", { scope: "row" }, differs ? `≠ ${name}` : name);
  return element("tr", { className: differs ? "differs" : "same" }, title, ...values.map(cell));
}

function section(title, rows, facts) {
  const sides = rows.map((row) => facts[row.key][title]);
  const names = [...new Set(sides.flatMap(Object.keys))];
  const lines = names.map((name) => factLine(name, rows.map((row, at) => valueOf(row, sides[at], name))));
  const heading = element("tr", {}, element("th", { scope: "rowgroup", colSpan: rows.length + 1 }, title));
  return element("tbody", { hidden: !lines.length }, heading, ...lines);
}

function sideBySide(table, rows, facts, root) {
  const names = rows.map((row) => element("th", { scope: "col" }, pageLink(root + row.url, table.nameOf(row))));
  const corner = element("th", { scope: "col" }, "≠ marks a difference");
  const head = element("thead", {}, element("tr", {}, corner, ...names));
  const sections = Object.keys(facts[rows[0].key]).map((title) => section(title, rows, facts));
  return scroller("Comparison", element("table", { className: "envdoc-compared" }, head, ...sections));
}

export function comparison(table, address, root, name) {
  const content = element("div", { className: "envdoc-content" });
  const onlyDifferences = element("input", { type: "checkbox", name: "differences" });
  const close = button("Close comparison", () => node.close(), { autofocus: true });
  const top = element("div", { className: "envdoc-results" }, labelled(onlyDifferences, "Only differences"), close);
  const node = element("dialog", { className: "envdoc-comparison", ariaLabel: "Ticked side by side" }, top, content);
  node.onclose = () => node.open || address.set({ compare: "" });
  let rows = [];

  async function fill() {
    try {
      if (!envdoc[`${name}/facts`]) {
        content.replaceChildren(element("p", {}, "Loading…"));
        await loadScript(`${root}${name}/assets/facts.js`);
      }
      content.replaceChildren(sideBySide(table, rows, envdoc[`${name}/facts`], root));
    } catch {
      delete envdoc[`${name}/facts`];
      const message = element("p", { role: "alert" }, "The facts to compare could not be loaded.");
      content.replaceChildren(message, button("Try again", fill));
    }
  }

  function show({ ticked }) {
    if (address.get("compare") && ticked.length > 1) {
      rows = ticked;
      if (!node.open) node.showModal();
      fill();
    } else if (node.open) {
      node.close();
    }
  }

  return { node, show };
}
