// The bar that keeps the ticked rows in view, wherever they are in the table and whatever is filtered.
import { button, chip, element } from "./dom.js";

export function tickBar(table, address) {
  const chips = element("div", { className: "envdoc-chips" });
  const compare = button("", () => address.set({ compare: "1" }), { className: "envdoc-primary" });
  const clear = button("Clear ticks", () => address.set({ tick: [], compare: "" }));
  const node = element("div", { className: "envdoc-ticks", role: "group", ariaLabel: "Ticked" }, chips, compare, clear);

  function show({ ticked }) {
    const untick = (row) => address.set({ tick: ticked.filter((other) => other !== row).map(({ key }) => key) });
    node.hidden = !ticked.length;
    chips.replaceChildren(...ticked.map((row) => chip(table.nameOf(row), () => untick(row))));
    compare.disabled = ticked.length < 2;
    compare.textContent = ticked.length < 2 ? "Tick another to compare" : `Compare ticked (${ticked.length})`;
  }

  return { node, show };
}
