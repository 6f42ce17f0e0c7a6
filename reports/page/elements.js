// What all parts of the page are made of. Users' text only ever becomes text nodes.

const MOST_TABLE_ROWS = 300;
const CANVAS_FONT = "12px system-ui, sans-serif";
const BOX_INK = "#16202e";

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
  return Object.assign(make("section", "", make("header", "", make("h2", "", title), ...controls), ...body), { id });
}

/** @type {(label: string, value: string | Node) => HTMLElement} */
const tile = (label, value) => make("div", "tile", make("b", "", value), label);

/** @type {(label: string, action: () => void) => HTMLElement} */
const button = (label, action) => Object.assign(make("button", "", label), { onclick: action });

/** @type {(hint: string, changed: (text: string) => void) => HTMLInputElement} */
function searchBox(hint, changed) {
  const input = Object.assign(make("input"), { type: "search", placeholder: hint, ariaLabel: hint });
  input.oninput = () => changed(input.value.trim().toLowerCase());
  return input;
}

/** @type {(value: number) => string} */
const seconds = (value) => `${value.toFixed(Math.abs(value) >= 100 ? 1 : 3)} s`;
/** @type {(part: number, whole: number) => string} */
const percent = (part, whole) => `${(whole > 0 ? (100 * part) / whole : 0).toFixed(1)}%`;
/** @type {(value: number) => string} */
const count = (value) => Math.round(value).toLocaleString("en");
/** @type {(unit: string) => (value: number) => string} */
const amountsIn = (unit) => (unit === "seconds" ? seconds : unit === "bytes" ? (value) => `${count(value)} B` : count);
/** @type {(values: number[]) => number} */
const greatest = (values) => values.reduce((a, b) => Math.max(a, b), 0);
/** @type {(name: string) => string} */
const themeColour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);

/**
 * Without a C++ function's parameters and template arguments.
 * @param {string} name
 */
function shortName(name) {
  let depth = 0;
  let brief = "";
  if (name.includes("operator") || name.endsWith("(sync)") || !/\w[<(]/.test(name)) return name;
  for (const character of name.replace("(anonymous namespace)::", "")) {
    if ("<(".includes(character)) depth++;
    if (!depth) brief += character;
    if (">)".includes(character) && depth) depth--;
  }
  return brief.replace(/ const$/, "") || name;
}

/** @type {Map<string, number>} */
const GROUP_HUES = new Map([
  ["USER", 28], ["MPI", 212], ["MPI_SYNC", 245], ["OMP", 150], ["PTHREAD", 175], ["IO", 285],
  ["HEAP", 325], ["MATH", 52], ["BLAS", 85], ["LAPACK", 105], ["FFT", 68], ["STRING", 350],
]);

/** @type {(text: string) => number} */
const hashOf = (text) => [...text].reduce((hash, letter) => (hash * 31 + letter.charCodeAt(0)) >>> 0, 7);

/**
 * A hue for each group, varied a little by name so that neighbours differ.
 * @param {string} group
 */
function groupColour(group, name = "") {
  const vary = name ? (hashOf(name) % 101) / 50 - 1 : 0;
  if (group === "ETC") return `hsl(218 14% ${79 + 4 * vary}%)`;
  return `hsl(${(GROUP_HUES.get(group) ?? hashOf(group) % 360) + 11 * vary} 86% ${71 + 4 * vary}%)`;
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
  fill.style.width = `${100 * share}%`;
  return make("span", "bar", fill);
}

const tip = Object.assign(make("div"), { id: "tip", hidden: true });

/** @type {(element: HTMLElement, textAt: (x: number, y: number) => string | undefined) => void} */
function addTip(element, textAt) {
  element.addEventListener("mouseleave", () => (tip.hidden = true));
  element.addEventListener("mousemove", (event) => {
    const text = textAt(event.offsetX, event.offsetY);
    tip.hidden = !text;
    tip.textContent = text ?? "";
    tip.style.left = `${Math.max(0, Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 20))}px`;
    tip.style.top = `${Math.min(event.clientY + 18, innerHeight - tip.offsetHeight - 4)}px`;
  });
}

/**
 * A canvas as wide as its place, painted again whenever that changes.
 * @type {(height: () => number, paint: (context: CanvasRenderingContext2D, width: number) => void) => Drawing}
 */
function drawing(height, paint) {
  const canvas = make("canvas");
  let paintedWidth = 0;
  const draw = () => {
    const context = canvas.getContext("2d");
    canvas.style.height = `${height()}px`;
    paintedWidth = canvas.clientWidth;
    if (!context || !paintedWidth) return;
    canvas.width = paintedWidth * devicePixelRatio;
    canvas.height = height() * devicePixelRatio;
    context.scale(devicePixelRatio, devicePixelRatio);
    context.font = CANVAS_FONT;
    context.textBaseline = "middle";
    paint(context, paintedWidth);
  };
  canvas.style.height = `${height()}px`;
  new ResizeObserver(() => canvas.clientWidth !== paintedWidth && draw()).observe(canvas);
  return { canvas, draw };
}

/** @type {(context: CanvasRenderingContext2D, text: string, x: number, y: number, room: number) => void} */
function drawLabel(context, text, x, y, room) {
  if (room < 22) return;
  const width = context.measureText(text).width;
  const kept = Math.floor((text.length * room) / width) - 2;
  // The end of a qualified name says more than its start.
  const cut = text.includes("::") ? `\u2026${text.slice(-Math.max(kept, 1))}` : `${text.slice(0, kept)}\u2026`;
  context.fillText(width <= room ? text : cut, x, y, room);
}

/**
 * Sorts by the column whose heading is clicked, and until then keeps the rows' order.
 * @template Row
 * @param {Column<Row>[]} columns
 * @param {Row[]} rows
 * @param {(row: Row) => void} [chosen]
 */
function sortableTable(columns, rows, chosen, isSortable = true) {
  const body = make("tbody");
  const fill = () => {
    body.replaceChildren();
    for (const row of rows.slice(0, MOST_TABLE_ROWS)) {
      const cells = columns.map((column) => make("td", "", column.show?.(row) ?? String(column.value(row))));
      const line = body.appendChild(make("tr", chosen ? "choosable" : "", ...cells));
      cells[0].title = String(columns[0].value(row));
      line.onclick = () => {
        body.querySelector(".chosen")?.classList.remove("chosen");
        line.classList.toggle("chosen", !!chosen);
        chosen?.(row);
      };
    }
    if (rows.length > MOST_TABLE_ROWS)
      body.append(make("tr", "faint", make("td", "", `and ${count(rows.length - MOST_TABLE_ROWS)} more`)));
  };
  const headings = columns.map((column) => make("th", "", column.title));
  headings.forEach((heading, index) => {
    heading.classList.toggle("fixed", !isSortable);
    if (!isSortable) return;
    heading.onclick = () => {
      const order = heading.getAttribute("aria-sort");
      const rises = order ? order === "descending" : index === 0;
      const value = columns[index].value;
      headings.forEach((other) => other.removeAttribute("aria-sort"));
      heading.setAttribute("aria-sort", rises ? "ascending" : "descending");
      rows = [...rows].sort((a, b) => (value(a) < value(b) ? -1 : +(value(a) > value(b))) * (rises ? 1 : -1));
      fill();
    };
  });
  fill();
  return make("div", "scroll", make("table", "", make("thead", "", make("tr", "", ...headings)), body));
}
