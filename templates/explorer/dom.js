// Makes elements. Children are nodes or text, never HTML.

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function button(text, onclick, properties = {}) {
  return element("button", { type: "button", onclick, ...properties }, text);
}

// A tick box in a label that is large enough for a finger.
export function labelled(box, ...words) {
  return element("label", { className: "envdoc-tick" }, box, ...words);
}

// A button that shows one thing which is set, and takes it away.
export function chip(text, onclick) {
  return button(text, onclick, { className: "envdoc-chip", ariaLabel: `Remove ${text}` });
}

// A name with the places where a line may break: between its words, and never inside one.
export function breakable(name) {
  return name.split(/(?<=[a-z])(?=[A-Z])|(?<=[/_])/).flatMap((word) => [element("wbr"), word]).slice(1);
}

// On a disk, a folder does not stand for its index.html.
export function pageLink(folder, text) {
  const href = location.protocol === "file:" ? `${folder}index.html` : folder;
  return element("a", { href, ariaLabel: text }, ...breakable(text));
}

// A box that a keyboard can scroll.
export function scroller(label, content) {
  return element("div", { className: "envdoc-scroller", tabIndex: 0, role: "region", ariaLabel: label }, content);
}

export function counted(amount, noun) {
  return `${amount.toLocaleString("en")} ${noun}${amount === 1 ? "" : "s"}`;
}
