// Replaces a page's plain table with one to explore. Every part shows what the address selects, and changes only that.
import { Address } from "./address.js";
import { comparison } from "./comparison.js";
import { controls } from "./controls.js";
import { unpack } from "./data.js";
import { grid } from "./grid.js";
import { results } from "./results.js";
import { select } from "./selection.js";
import { keepInView, showTop } from "./sticking.js";
import { tickBar } from "./ticks.js";

function explore(holder, name) {
  const { root, suite } = holder.dataset;
  const table = unpack(envdoc[`${name}/rows`], suite);
  const address = new Address(showAll);
  const rows = grid(table, address, root);
  const ticks = tickBar(table, address);
  const parts = [controls(table, address), results(table, address, name), rows, ticks];
  if (table.comparable) parts.push(comparison(table, address, root, name));
  let lastOrder;

  function showAll() {
    const selection = select(table, address);
    parts.forEach((part) => part.show(selection));
    const order = selection.rows.map(({ key }) => key).join();
    if (lastOrder !== undefined && order !== lastOrder) showTop(rows.node);
    lastOrder = order;
  }

  // A theme may swap in another page without loading it anew.
  const path = location.pathname;
  window.addEventListener("popstate", () => holder.isConnected && location.pathname === path && address.reread());

  holder.replaceChildren(...parts.map(({ node }) => node));
  showAll();
  keepInView(holder, rows.node, ticks.node);
  holder.nextElementSibling?.remove();
}

// A theme that swaps pages runs their scripts in the order of arrival, so the rows may still be on their way.
function exploreWhenLoaded(holder) {
  const { name = "envs" } = holder.dataset;
  const start = () => holder.isConnected && explore(holder, name);
  if (window.envdoc?.[`${name}/rows`]) start();
  else document.querySelector('script[src$="assets/rows.js"]').addEventListener("load", start);
}

// The reader may have moved on to another page before this script came.
if (document.currentScript.isConnected) exploreWhenLoaded(document.querySelector(".envdoc-explorer"));
