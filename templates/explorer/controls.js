// The boxes and menus above the table. Each writes to the address, and its `show` reads the choice back.
import { button, element, labelled } from "./dom.js";
import { ENDS, chosenOptions } from "./filters.js";

function typedInput(address, name, properties) {
  const input = element("input", { name, ...properties });
  input.oninput = () => address.set({ [name]: input.value }, { typed: true });
  // Setting the same value would wipe a number that is half typed, such as "-".
  function show() {
    if (input.value !== address.get(name)) input.value = address.get(name);
  }
  return { node: input, show };
}

function textBox(table, address) {
  const { node, show } = typedInput(address, "text", { type: "search", placeholder: table.placeholder });
  return { node: element("label", { className: "envdoc-text" }, "Filter", node), show };
}

// The options that some row has or may have, and one that the address chooses in spite of that.
function optionsOf(table, menu, address) {
  const held = new Set(table.rows.flatMap((row) => menu.values(row) ?? []));
  const isInDoubt = (column) => column && table.rows.some(column.isUnknown);
  const mayBeHeld = ({ value, column }) => held.has(value) || isInDoubt(table.column(column));
  const chosen = chosenOptions(menu, address);
  return menu.options.filter((option) => (option.offered && mayBeHeld(option)) || chosen.includes(option));
}

function dropDown(table, menu, address) {
  const entry = ({ label, value, meaning }) => element("option", { value, title: meaning }, label);
  const entries = optionsOf(table, menu, address).map(entry);
  const list = element("select", { name: menu.key }, new Option("All", ""), ...entries);
  list.onchange = () => address.set({ [menu.key]: list.value });
  const show = () => (list.value = chosenOptions(menu, address)[0]?.value ?? "");
  return { node: element("label", {}, menu.title, list), show };
}

// An option's meaning stands under it, and its hint shows when it is pointed at.
function tickBoxes(address, name, options) {
  const boxes = options.map(({ value }) => element("input", { type: "checkbox", name, value }));
  const labels = options.map(({ label, meaning, hint = "" }, at) => {
    const words = element("span", {}, label, ...(meaning ? [element("small", {}, meaning)] : []));
    return Object.assign(labelled(boxes[at], words), { title: hint });
  });
  // A locked box is not the reader's choice. The first stays, since an empty list means the usual columns.
  const ticked = () => boxes.filter((box, at) => box.checked && (!box.disabled || at === 0)).map((box) => box.value);
  const onchange = () => address.set({ [name]: ticked().join(",") });
  return { node: element("div", { className: "envdoc-choices", onchange }, ...labels), boxes };
}

function question(table, menu, address) {
  // All that can be ticked is offered: "images" must be an answer even where the answer leaves nothing.
  const options = menu.test === "all" ? menu.options : optionsOf(table, menu, address);
  const { node, boxes } = tickBoxes(address, menu.key, options);
  const show = () => boxes.forEach((box, at) => (box.checked = chosenOptions(menu, address).includes(options[at])));
  const legend = element("legend", {}, menu.question || menu.title);
  return { node: element("fieldset", { hidden: !options.length }, legend, node), show };
}

function bound(column, address) {
  const inputs = Object.entries(ENDS).map(([end, { words }]) => {
    const properties = { type: "number", step: "any", placeholder: words, ariaLabel: `${column.heading} ${words}` };
    return typedInput(address, `${end}.${column.key}`, properties);
  });
  const title = element("span", { title: column.meaning }, column.heading);
  return group(inputs, (nodes) => element("div", { className: "envdoc-bound" }, title, ...nodes));
}

function columnPicker(table, address) {
  const options = table.columns.map(({ key, heading, meaning }) => ({ value: key, label: heading, hint: meaning }));
  const { node, boxes } = tickBoxes(address, "columns", options);
  function show({ columns, needed }) {
    table.columns.forEach((column, at) => {
      boxes[at].checked = columns.includes(column);
      boxes[at].disabled = needed.includes(column);
    });
  }
  return { node, show };
}

// Several controls as one.
function group(controls, wrap) {
  const show = (selection) => controls.forEach((control) => control.show(selection));
  return { node: wrap(controls.map(({ node }) => node)), show };
}

function panel(title, hint, controls, className = "") {
  const content = (nodes) => [element("p", {}, hint), element("div", { className }, ...nodes)];
  // Panels of one name open one at a time, so the count stays near.
  const properties = { name: "envdoc-panel", hidden: !controls.length };
  const wrap = (nodes) => element("details", properties, element("summary", {}, title), ...content(nodes));
  return group(controls, wrap);
}

// On a phone the controls would fill the screen, so all but the box for text wait behind this.
function moreButton() {
  const more = button("More filters", () => (more.ariaExpanded = String(more.ariaExpanded !== "true")));
  return Object.assign(more, { className: "envdoc-more", ariaExpanded: "false" });
}

export function controls(table, address) {
  const offered = table.menus.filter((menu) => menu.offered);
  const dropDowns = offered.filter(({ test }) => test === "has").map((menu) => dropDown(table, menu, address));
  const questions = offered.filter(({ test }) => test !== "has").map((menu) => question(table, menu, address));
  const hasNumbers = (column) => table.rows.some((row) => column.cell(row).numbers.length);
  const bounds = table.columns.filter(hasNumbers).map((column) => bound(column, address));
  const panels = [
    panel(table.questions, "A question that you leave open excludes nothing.", questions),
    panel("Limit a number", "A limit leaves out the rows where that number is unknown.", bounds, "envdoc-bounds"),
    panel("Columns", "The CSV has the columns that show.", [columnPicker(table, address)]),
  ];
  const rows = [
    group([textBox(table, address), ...dropDowns], ([text, ...lists]) => {
      return element("div", { className: "envdoc-menus" }, text, moreButton(), ...lists);
    }),
    group(panels, (nodes) => element("div", { className: "envdoc-panels" }, ...nodes)),
  ];
  return group(rows, (nodes) => element("div", { className: "envdoc-controls" }, ...nodes));
}
