// The ticked rows side by side, in a dialog.
import { breakable, button, element, labelled, pageLink, scroller } from "./dom.js";

function loadScript(src) {
  return new Promise((onload, onerror) => document.head.append(element("script", { src, onload, onerror })));
}

// Nobody could look for what a row that fails lacks.
function valueOf(row, [known, lacking], name) {
  if (Object.hasOwn(known, name)) return known[name];
  return row.fails ? null : lacking;
}

// A value is a text, null if it is unknown, or [text, low, high] if it may differ without that meaning anything.
function differ(values) {
  const intervals = values.filter(Array.isArray).map(([, ...ends]) => ends.map(Number));
  const lieApart = intervals.some(([low]) => intervals.some(([, high]) => high < low));
  return lieApart || new Set(values.filter((value) => typeof value === "string")).size > 1;
}

function factLine(name, values) {
  const differs = differ(values);
  const cell = (value) => element("td", { className: value === null ? "unknown" : "" }, [value ?? "unknown"].flat()[0]);
  const title = element("th", { scope: "row" }, ...breakable(differs ? `≠ ${name}` : name));
  return element("tr", { className: differs ? "differs" : "same" }, title, ...values.map(cell));
}

function section(title, table, rows, facts) {
  const sides = rows.map((row) => facts[row.key][title]);
  const names = [...new Set(sides.flatMap(([known]) => Object.keys(known)))];
  const [[, , namesOthers]] = sides;
  const lines = names.filter((name) => !namesOthers || rows.map(table.nameOf).includes(name)).flatMap((name) => {
    const values = rows.map((row, at) => valueOf(row, sides[at], name));
    return values.some(Boolean) ? [factLine(name, values)] : [];
  });
  const heading = element("th", { scope: "rowgroup", colSpan: rows.length + 1 }, element("span", {}, title));
  return element("tbody", { hidden: !lines.length }, element("tr", {}, heading), ...lines);
}

function sideBySide(table, rows, facts, root) {
  const names = rows.map((row) => element("th", { scope: "col" }, pageLink(root + row.url, table.nameOf(row))));
  const corner = element("th", { scope: "col" }, "≠ marks a real difference");
  const head = element("thead", {}, element("tr", {}, corner, ...names));
  const sections = Object.keys(facts[rows[0].key]).map((title) => section(title, table, rows, facts));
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
