// Any table of an analysis, with its cells as the text report has them.

/** @type {(table: Table) => HTMLElement} */
function tableSection(table) {
  /** @type {(row: TableRow, text: string) => Node} */
  const styled = (row, text) => make("span", row.style, text);
  /** @type {Column<TableRow>[]} */
  const columns = [
    { title: (table.labelHeading ?? "").replace("\n", " /"), value: (row) => row.label, show: (row) => styled(row, "    ".repeat(row.indent) + row.label) },
    ...table.headings.map((heading, index) => ({
      title: heading.replace("\n", " "),
      value: (/** @type {TableRow} */ row) => row.values[index] ?? row.texts[index],
      show: (/** @type {TableRow} */ row) => styled(row, row.texts[index]),
    })),
  ];
  const place = make("div");
  /** @type {(text: string) => void} */
  const filter = (text) => {
    const rows = table.rows.filter((row) => row.label.toLowerCase().includes(text));
    place.replaceChildren(sortableTable(columns, rows, undefined, table.isSortable));
  };
  if (table.rows.length) filter("");
  const controls = [make("span", "faint", table.caption ?? ""), ...(table.rows.length > 20 ? [searchBox("Filter", filter)] : [])];
  const element = section("", table.title, controls, place, ...table.notes.map((note) => make("p", "faint", note)));
  element.classList.add("table");
  element.classList.toggle("prose", table.isProse);
  element.dataset.key = table.key ?? "";
  return element;
}

/**
 * A sentence between tables goes under the one before it.
 * @param {Table[]} tables
 */
function tableSections(tables) {
  /** @type {HTMLElement[]} */
  const sections = [];
  for (const table of tables) {
    const section = tableSection(table);
    if (table.key === null && !table.headings.length && sections.length) sections[sections.length - 1].append(...Array.from(section.querySelectorAll("p")));
    else sections.push(section);
  }
  return sections;
}
