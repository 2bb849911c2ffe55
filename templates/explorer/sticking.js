// Keeps the headings, the names and the focus in view. The CSS does the sticking; this tells it the sizes.

// The height of the theme's own bar, if it stays at the top of the window.
function topBarHeight() {
  const bar = document.querySelector("body > header, body > * > header");
  return bar && ["sticky", "fixed"].includes(getComputedStyle(bar).position) ? bar.offsetHeight : 0;
}

// What stands below the holder: at the page's end, it pushes the table up by this much.
function heightBelow(holder) {
  const footer = document.querySelector("footer")?.offsetHeight ?? 0;
  const main = holder.closest("article");
  return footer + (main ? parseFloat(getComputedStyle(main).marginBottom) : 0);
}

// A list that has changed is read from its first row. Where that is in view already, nothing moves.
export function showTop(box) {
  box.scrollTop = 0;
  const covered = topBarHeight() - box.getBoundingClientRect().top;
  if (covered > 0) window.scrollBy({ top: -covered, behavior: "instant" });
}

export function keepInView(holder, box, tickBar) {
  const table = box.firstElementChild;
  const observer = new ResizeObserver(() => {
    // A box that scrolls sideways holds its headings to its own top, so only a table that is too wide gets one.
    box.classList.toggle("envdoc-wide", table.offsetWidth > box.clientWidth + 1);
    holder.style.setProperty("--top-bar", `${topBarHeight()}px`);
    holder.style.setProperty("--below", `${heightBelow(holder)}px`);
    holder.style.setProperty("--headings", `${table.tHead.offsetHeight}px`);
    holder.style.setProperty("--tick-bar", `${tickBar.offsetHeight}px`);
  });
  [holder.firstElementChild, table.tHead, tickBar].forEach((part) => observer.observe(part));

  // Browsers count an element as in view even where a bar covers it.
  holder.addEventListener("focusin", ({ target }) => {
    const staysPut = target === box || target.closest("dialog, .envdoc-ticks");
    if (target.matches(":focus-visible") && !staysPut) target.scrollIntoView({ block: "nearest", inline: "nearest" });
  });
}
