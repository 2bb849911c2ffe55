// Milliseconds from each sort and each filter until its frame is painted.
async () => {
  const painted = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  async function timed(action) {
    await new Promise((done) => setTimeout(done, 300));
    const start = performance.now();
    action();
    await painted();
    return performance.now() - start;
  }
  const times = { sort: [], filter: [] };
  await new Promise((done) => setTimeout(done, 3000)); // the theme indexes its search first
  for (const button of document.querySelectorAll(".envdoc-rows th button")) {
    times.sort.push(await timed(() => button.click()), await timed(() => button.click()));
  }
  const typed = {
    text: ["v", "1", "box 5", "nothing has this", ""],
    "max.max_steps": ["500", ""],
    "min.obs_size": ["0", ""], // a bound adds its column to every row
  };
  for (const [name, values] of Object.entries(typed)) {
    const input = document.querySelector(`.envdoc-explorer [name="${name}"]`);
    for (const value of input ? values : []) {
      times.filter.push(await timed(() => Object.assign(input, { value }).dispatchEvent(new Event("input"))));
    }
  }
  return times;
}
