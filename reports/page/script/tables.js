// Any table of an analysis, with its cells as the text report has them.

/** @type {(table: Table) => Column<TableRow>[]} */
function columnsOf(table) {
  /** @type {(row: TableRow) => Node} */
  const label = (row) => {
    const text = make("span", `label ${row.style}`, row.label);
    text.style.marginLeft = `${1.5 * row.indent}ch`;
    return text;
  };
  return [
    { title: (table.labelHeading ?? "").replace("\n", " /"), value: (row) => row.label, show: label },
    ...table.headings.map((heading, index) => ({
      title: heading.replace("\n", " "),
      value: (/** @type {TableRow} */ row) => row.values[index] ?? row.texts[index],
      show: (/** @type {TableRow} */ row) => make("span", row.style, row.texts[index]),
    })),
  ];
}

/**
 * `name` is its own in the URL. `passes` filters its rows by their labels, unless it is prose.
 * @param {Table} table
 * @param {string} name
 * @param {(label: string) => boolean} [passes]
 * @param {(row: TableRow) => boolean} [isMarked]
 */
function tableElement(table, name, passes, isMarked) {
  const rows = table.rows.filter((row) => table.isProse || !passes || passes(row.label));
  const left = table.rows.length - rows.length;
  const element = make("div", table.isProse ? "table prose" : "table",
    ...(table.title ? [make("h3", "", table.title)] : []),
    ...(table.caption ? [make("p", "faint", table.caption)] : []),
    ...(rows.length ? [grid(name, columnsOf(table), rows, { isSortable: table.isSortable, isMarked })] : []),
    ...(left ? [make("p", "faint", `The search hides ${count(left)} of the ${count(table.rows.length)} rows.`)] : []),
    ...table.notes.map((note) => make("p", "faint", note)));
  element.dataset.key = table.key ?? "";
  return element;
}

/**
 * The rows of a header that no reader may miss.
 * @param {Table} header
 */
function caveatsOf(header) {
  const caveats = header.rows.filter((row) => row.style);
  return caveats.map((row) => make("p", `caveat ${row.style}`, make("b", "", row.label), ` ${row.texts[0]}`));
}
