// The page's address holds all that a reader has chosen, so it can be shared, and Back undoes a choice.

export class Address {
  #typing = null; // the name that the last keystroke changed

  constructor(onchange) {
    this.onchange = onchange;
    this.query = new URLSearchParams(location.search);
  }

  get(name) {
    return this.query.get(name) ?? "";
  }

  // A value such as "a,b".
  list(name) {
    return this.get(name).split(",").filter(Boolean);
  }

  // Each change is a text, or a list of texts to repeat the name for. An empty one takes the name away.
  set(changes, { typed = false } = {}) {
    const before = this.query.toString();
    for (const [name, value] of Object.entries(changes)) {
      this.query.delete(name);
      for (const one of [value].flat().filter(Boolean)) this.query.append(name, one);
    }
    if (this.query.toString() === before) return;

    const typing = typed ? Object.keys(changes)[0] : null;
    const continuesWord = typed && typing === this.#typing; // a whole word is one step of the history
    this.#typing = typing;
    const search = this.query.toString().replaceAll("%2C", ",");
    const url = location.pathname + (search && `?${search}`) + location.hash;
    history[continuesWord ? "replaceState" : "pushState"](history.state, "", url);
    this.onchange();
  }

  // After Back, Forward or a link within the page.
  reread() {
    this.#typing = null;
    this.query = new URLSearchParams(location.search);
    this.onchange();
  }
}
