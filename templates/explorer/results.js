// The line between the controls and the table: how many rows match, by which filters, and what to relax if none does.
import { download } from "./csv.js";
import { button, chip, counted, element, labelled } from "./dom.js";
import { matching } from "./selection.js";

function failingSwitch(table, address) {
  const box = element("input", { type: "checkbox", name: "failing" });
  box.onchange = () => address.set({ failing: box.checked ? "1" : "" });
  const words = element("span");
  const node = labelled(box, words);
  function show({ rows, failing, showsFailing }) {
    node.hidden = !failing;
    box.checked = showsFailing;
    box.disabled = showsFailing && failing === rows.length; // nothing else matches
    words.textContent = `Show ${counted(failing, table.noun)} that can't be run`;
  }
  return { node, show };
}

// A button for each filter whose removal alone would bring rows back.
function advice(table, address, filters, remove) {
  const gains = filters.map((filter) => {
    const others = filters.filter((other) => other !== filter);
    return { filter, gain: matching(table, address, others).rows.length };
  });
  const buttons = gains.filter(({ gain }) => gain).map(({ filter, gain }) => {
    return button(`Without ${filter.words} → ${counted(gain, table.noun)}`, () => remove(filter));
  });
  const way = buttons.length ? "Relax one filter:" : "More than one filter must go; Reset clears them all.";
  return [element("p", {}, `No ${table.noun} matches. ${way}`), ...buttons];
}

export function results(table, address, name) {
  let shown;
  const count = element("strong", { role: "status", tabIndex: -1 });
  const failing = failingSwitch(table, address);
  const chips = element("div", { className: "envdoc-chips" });
  const empty = element("div", { className: "envdoc-empty" });

  function remove(filter) {
    address.set({ [filter.name]: "" });
    count.focus({ preventScroll: true }); // the button that had the focus is gone
  }

  function reset() {
    const names = [...address.query.keys()].filter((name) => name !== "tick");
    address.set(Object.fromEntries(names.map((name) => [name, ""])));
  }

  function show(selection) {
    shown = selection;
    const { rows, filters } = selection;
    count.textContent = `${rows.length.toLocaleString("en")} of ${counted(table.rows.length, table.noun)}`;
    const doubtful = rows.filter(selection.isInDoubt).length;
    if (doubtful) count.append(`: ${rows.length - doubtful} fit, and for ${doubtful} that is unknown`);
    failing.show(selection);
    chips.replaceChildren(...filters.map((filter) => chip(filter.words, () => remove(filter))));
    empty.replaceChildren(...(rows.length ? [] : advice(table, address, filters, remove)));
  }

  const save = button("Download CSV", () => download(table, shown, name));
  const buttons = element("div", {}, save, button("Reset", reset));
  const line = element("div", { className: "envdoc-results" }, count, failing.node, buttons);
  return { node: element("div", {}, line, chips, empty), show };
}
