// Rows and columns that can be sorted, and walked with the arrow keys.

// More at once would make a click slow.
const FIRST_ROWS = 200;

/**
 * Only one row is a stop for Tab, so that a long table is quick to pass.
 * @param {HTMLTableSectionElement} body
 */
function walkRowsByKey(body) {
  /** @type {(index: (now: number) => number) => (event: KeyboardEvent) => void} */
  const move = (index) => ({ target }) => {
    if (target instanceof HTMLTableRowElement) body.rows[clamp(index(target.sectionRowIndex), 0, body.rows.length - 1)].focus();
  };
  onKeys(body, {
    ArrowDown: move((now) => now + 1),
    ArrowUp: move((now) => now - 1),
    PageDown: move((now) => now + 15),
    PageUp: move((now) => now - 15),
    Home: move(() => 0),
    End: move(() => Infinity),
    Enter: ({ target }) => target instanceof HTMLElement && target.click(),
  });
  body.addEventListener("focusin", ({ target }) => {
    body.querySelector("[tabindex='0']")?.setAttribute("tabindex", "-1");
    if (target instanceof HTMLElement) target.tabIndex = 0;
  });
}

/**
 * A sorted copy.
 * @template Row
 * @param {Row[]} rows
 * @param {Column<Row>} column
 * @param {boolean} rises
 */
function sortedRows(rows, { value }, rises) {
  /** @type {(a: number | string, b: number | string) => number} */
  const compare = (a, b) => {
    // A cell without a number comes last either way.
    if (typeof a !== typeof b) return typeof a === "number" ? -1 : 1;
    return (a < b ? -1 : +(a > b)) * (rises ? 1 : -1);
  };
  return [...rows].sort((a, b) => compare(value(a), value(b)));
}

/**
 * Keeps the rows' order until a heading is chosen. `name` is its own in the URL.
 * @template Row
 * @param {string} name
 * @param {Column<Row>[]} columns
 * @param {Row[]} rows
 * @param {GridOptions<Row>} options
 */
function grid(name, columns, rows, { isSortable = true, choice, isMarked } = {}) {
  const [sortKey, allKey] = [`sort-${name}`, `all-${name}`];
  const body = make("tbody");
  const more = button(`Show all ${count(rows.length)} rows`, () => choose({ [allKey]: "yes" }));
  const headings = columns.map(({ title }, index) => {
    const [usual, reversed] = index ? [`${index}down`, `${index}up`] : ["0up", "0down"];
    const sort = () => choose({ [sortKey]: chosen(sortKey) === usual ? reversed : usual });
    return make("th", "", isSortable && title ? button(title, sort) : title);
  });
  const place = make("div", "scroll", make("table", "", make("thead", "", make("tr", "", ...headings)), body), more);
  /** @type {Row[]} */
  let shown = [];

  const markChosen = () =>
    shown.forEach((row, index) => {
      const isChosen = !!choice && Object.entries(choice(row)).every(([key, value]) => chosen(key) === value);
      body.rows[index].classList.toggle("chosen", isChosen);
    });
  /** @type {(row: Row, index: number) => HTMLElement} */
  const lineOf = (row, index) => {
    const line = make("tr", "", ...columns.map((column) => make("td", "", column.show?.(row) ?? String(column.value(row)))));
    line.tabIndex = index ? -1 : 0;
    line.classList.toggle("choosable", !!choice);
    line.classList.toggle("marked", !!isMarked?.(row));
    if (choice) line.onclick = () => choose(choice(row));
    return line;
  };
  const fill = () => {
    const [sorted, rises] = [isSortable ? parseInt(chosen(sortKey)) : NaN, chosen(sortKey).endsWith("up")];
    headings.forEach((heading, index) => heading.setAttribute("aria-sort", index !== sorted ? "none" : rises ? "ascending" : "descending"));
    shown = (columns[sorted] ? sortedRows(rows, columns[sorted], rises) : rows).slice(0, chosen(allKey) ? Infinity : FIRST_ROWS);
    const wasOnMore = document.activeElement === more;
    body.replaceChildren(...shown.map(lineOf));
    more.hidden = shown.length === rows.length;
    if (wasOnMore) body.rows[FIRST_ROWS]?.focus();
    markChosen();
  };
  walkRowsByKey(body);
  watch([sortKey, allKey], fill, place);
  if (choice && rows.length) watch(Object.keys(choice(rows[0])), markChosen, place);
  return place;
}
