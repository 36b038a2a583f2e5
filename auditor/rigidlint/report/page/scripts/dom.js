// Building elements. Text from scenes only ever becomes a text node, and is never parsed as HTML.

export const byId = id => document.getElementById(id);
export const figure = count => count.toLocaleString("en");
export const plural = (count, noun) => `${figure(count)} ${noun}${count === 1 ? "" : "s"}`;
export const sum = numbers => numbers.reduce((total, number) => total + number, 0);

/** Puts children into an element. They may be nested in arrays, and empty ones are left out. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return element;
}

/** `selector` is a tag with its classes, such as "p.quiet". */
export function make(selector, children = [], properties = {}) {
  const [tag, ...classes] = selector.split(".");
  const element = Object.assign(document.createElement(tag), properties);
  element.classList.add(...classes);
  return fill(element, children);
}

/** One of our own sentences, in which backticks mark commands. Options are set as code too. */
export function prose(text) {
  // A field's name, such as physics:mass, keeps its case.
  const sentence = text.replace(/^[a-z](?=[a-z]*([ ,]|$))/, letter => letter.toUpperCase());
  return sentence.split(/(`[^`]+`|(?<!\S)--[a-z-]+)/).map((part, n) => (n % 2 ? make("code", part.replaceAll("`", "")) : part));
}

/** A path that breaks between its names, where it has to break. */
export const breakable = path => path.split(/(?<=[/\\_]|:(?!\d))/).flatMap(part => [part, make("wbr")]);

/** A severity or a status: in words and with a sign of its own, as well as in colour. */
export const badge = (kind, text = kind) => make(`span.badge.${kind}`, text);

export function table(className, headings, rows, footer) {
  const line = (tag, cells) => make("tr", cells.map(cell => make(tag, cell)));
  return make(`table.${className}`, [
    make("thead", line("th", headings)),
    make("tbody", rows.map(cells => line("td", cells))),
    footer && make("tfoot", line("td", footer)),
  ]);
}

/** A list that draws `step` items at a time, since thousands would be slow. */
export function growingList(items, draw, step, atLeast = 0) {
  const list = make("div.list");
  const more = make("button.more", [], { onclick: () => grow(step)[0].querySelector("a").focus() });
  let shown = 0;
  function grow(count) {
    const added = items.slice(shown, (shown += count)).map(draw);
    list.append(...added);
    more.textContent = `Show more (${figure(items.length - shown)} left)`;
    more.hidden = shown >= items.length;
    return added;
  }
  grow(Math.max(step, atLeast));
  return [list, more];
}

/** Lets the arrow keys move between the `.item` links of a container. */
export function enableArrowKeys(container) {
  container.addEventListener("keydown", event => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step || !event.target.matches(".item")) return;
    const items = [...container.querySelectorAll(".item")];
    items[items.indexOf(event.target) + step]?.focus();
    event.preventDefault();
  });
}
