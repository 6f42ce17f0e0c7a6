// What all parts of the page are made of. Users' text only ever becomes text nodes.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {(string | Node)[]} children
 */
function make(tag, className = "", ...children) {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children);
  return element;
}

/** @type {(id: string, title: string, controls: (string | Node)[], ...body: Node[]) => HTMLElement} */
function section(id, title, controls, ...body) {
  const header = make("header", "", make("h2", "", title), ...controls);
  return Object.assign(make("section", "", header, ...body), { id, tabIndex: -1 });
}

/** @type {(label: string, value: string | Node) => HTMLElement} */
const tile = (label, value) => make("div", "tile", make("b", "", value), label);

/** @type {(label: string, action: () => void) => HTMLElement} */
const button = (label, action) => Object.assign(make("button", "", label), { onclick: action });

/** A line that screen readers speak when it changes. */
function statusLine() {
  const line = make("p", "status faint");
  line.setAttribute("role", "status");
  return line;
}

/**
 * Keeps the keyboard's focus in the place, if it was on something that goes.
 * @type {(place: HTMLElement, ...children: (string | Node)[]) => void}
 */
function refill(place, ...children) {
  const hadFocus = place.contains(document.activeElement);
  place.replaceChildren(...children);
  place.tabIndex = -1;
  if (hadFocus) place.focus({ preventScroll: true });
}

/** @param {string} id */
function goTo(id) {
  document.getElementById(id)?.focus({ preventScroll: true });
  document.getElementById(id)?.scrollIntoView();
}

/** @type {(colour: string) => HTMLElement} */
function swatch(colour) {
  const element = make("span", "swatch");
  element.style.background = colour;
  return element;
}

/** @param {number} share */
function bar(share) {
  const fill = make("i");
  fill.style.width = `${100 * clamp(share, 0, 1)}%`;
  return make("span", "bar", fill);
}

/**
 * Gives keys, by their names, other effects than their usual ones.
 * @type {(element: HTMLElement, actions: Record<string, (event: KeyboardEvent) => void>) => void}
 */
function onKeys(element, actions) {
  element.addEventListener("keydown", (event) => {
    if (event.altKey || event.ctrlKey || event.metaKey || !(event.key in actions)) return;
    event.preventDefault();
    actions[event.key](event);
  });
}
