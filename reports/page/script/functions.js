// The chosen amounts by function or by line, and beside them one function's callers, callees and source.

/** @typedef {{ func: number, label: string, own: number, total: number, max: number }} AmountRow */

/**
 * Each function's amount with all that it calls. One that is twice on a stack counts once.
 * @param {PathNode[]} nodes
 */
function totalsByFunction(nodes) {
  /** @type {Map<number, number>} */
  const totals = new Map();
  const onStack = new Set();
  /** @type {(node: PathNode) => void} */
  const visit = ({ func, total, children }) => {
    const isOutermost = !onStack.has(func);
    if (isOutermost) totals.set(func, (totals.get(func) ?? 0) + total);
    onStack.add(func);
    children.forEach(visit);
    if (isOutermost) onStack.delete(func);
  };
  nodes.filter((node) => !node.parent).forEach(visit);
  totals.delete(-1);
  return totals;
}

/** @type {(data: RunData) => AmountRow[]} */
function functionRows(data) {
  const { profile, of, nodes } = chosenAmounts(data);
  const totals = totalsByFunction(nodes);
  const listed = new Map(profile.functions.map(([func, max, series]) => [func, { own: of(series), max }]));
  const rows = [...new Set([...listed.keys(), ...totals.keys()])].map((func) => {
    const { own, max } = listed.get(func) ?? { own: 0, max: 0 };
    return { func, label: nameOf(data, func).label, own, max, total: Math.max(own, totals.get(func) ?? 0) };
  });
  return rows.filter((row) => row.total > 0).sort((a, b) => b.own - a.own || b.total - a.total);
}

/** @type {(data: RunData) => AmountRow[]} */
function lineRows(data) {
  const { profile, of } = chosenAmounts(data);
  const rows = profile.lines.map(([func, file, line, series]) => {
    const place = file < 0 ? "" : `${fileName(data.files[file].path)}:${line} `;
    return { func, label: place + nameOf(data, func).label, own: of(series), total: 0, max: 0 };
  });
  return rows.filter((row) => row.own > 0).sort((a, b) => b.own - a.own);
}

/** @type {(data: RunData, isByLine: boolean, largest: number) => Column<AmountRow>[]} */
function amountColumns(data, isByLine, largest) {
  const { format, whole, stretch } = chosenAmounts(data);
  /** @type {(title: string, value: (row: AmountRow) => number, show: (value: number) => string | Node) => Column<AmountRow>} */
  const numbers = (title, value, show) => ({ title, value, show: (row) => show(value(row)) });
  /** @type {(row: AmountRow) => Node} */
  const label = (row) => {
    const { group, name = "" } = nameOf(data, row.func);
    return Object.assign(make("span", "named", swatch(groupColour(group)), row.label), { title: name });
  };
  const columns = [
    { title: isByLine ? "Line" : "Function", value: (/** @type {AmountRow} */ row) => row.label, show: label },
    numbers("Share", (row) => row.own, (own) => make("span", "", bar(own / largest), make("span", "share", percent(own, whole)))),
    numbers("Self", (row) => row.own, format),
  ];
  if (isByLine) return columns;
  columns.push(numbers("Total", (row) => row.total, format));
  if (!stretch && data.report.run.ranks > 1) columns.push(numbers("Max self", (row) => row.max, format));
  if (!stretch && data.functions.some(({ calls }) => calls))
    columns.push(numbers("Calls", (row) => nameOf(data, row.func).calls ?? 0, (calls) => (calls ? count(calls) : "")));
  return columns;
}

/** @type {(data: RunData) => Node[]} */
function amountTable(data) {
  const { whole, nodes, format } = chosenAmounts(data);
  const isByLine = chosen("by") === "line";
  const rows = isByLine ? lineRows(data) : functionRows(data);
  const unlisted = whole - sumOf(rows.map((row) => row.own));
  const folded = sumOf(nodes.filter((node) => node.func < 0).map((node) => node.own));
  const passes = searchTest("search");
  const notes = [
    unlisted > whole / 1000 ? `Rows too small for the page hold ${format(unlisted)}.` : "",
    folded > 0 && !isByLine ? `Totals, callers and callees lack their part of the ${format(folded)} in [small paths].` : "",
  ];
  const table = grid("functions", amountColumns(data, isByLine, rows[0]?.own), rows.filter((row) => passes(row.label)), {
    choice: (row) => ({ function: nameOf(data, row.func).label }),
  });
  return [table, ...notes.filter(Boolean).map((note) => make("p", "faint", note))];
}

/** @type {(data: RunData, title: string, pairs: [func: number, amount: number][]) => Node[]} */
function neighbourTable(data, title, pairs) {
  /** @type {Map<string, number>} */
  const sums = new Map();
  for (const [func, amount] of pairs) sums.set(nameOf(data, func).label, (sums.get(nameOf(data, func).label) ?? 0) + amount);
  /** @type {Column<[string, number]>[]} */
  const columns = [
    { title, value: (pair) => pair[0], show: (pair) => make("span", "link", pair[0]) },
    { title: "Total", value: (pair) => pair[1], show: (pair) => chosenAmounts(data).format(pair[1]) },
  ];
  const rows = [...sums].filter(([, amount]) => amount > 0).sort((a, b) => b[1] - a[1]);
  return rows.length ? [grid(title.toLowerCase(), columns, rows, { choice: (pair) => ({ function: pair[0] }) })] : [];
}

/** @type {(data: RunData) => Node[]} */
function functionDetails(data) {
  const named = data.functions.findIndex(({ label }) => label === chosen("function"));
  const func = named >= 0 ? named : functionRows(data)[0]?.func;
  if (func === undefined) return [];
  const own = chosenAmounts(data).nodes.filter((node) => node.func === func);
  const { label, name = label } = nameOf(data, func);
  /** @type {[number, number][]} */
  const callers = own.flatMap(({ parent, total }) => (parent && parent.func !== func ? [[parent.func, total]] : []));
  /** @type {[number, number][]} */
  const callees = own.flatMap((node) => node.children).filter((node) => node.func !== func).map((node) => [node.func, node.total]);
  return [make("h3", "", name), ...neighbourTable(data, "Callers", callers), ...neighbourTable(data, "Callees", callees), ...sourceOf(data, func)];
}

/** @param {RunData} data */
function functionsSection(data) {
  const table = Object.assign(make("div"), { id: "amounts" });
  const details = Object.assign(make("div"), { id: "details" });
  watch([...AMOUNT_KEYS, "by", "search"], () => refill(table, ...amountTable(data)));
  watch([...AMOUNT_KEYS, "function"], () => refill(details, ...functionDetails(data)));
  const by = chooser("Rows", "by", [["function", "By function"], ["line", "By line"]]);
  return section("functions", "Functions", [by], scopeLine(data), make("div", "split", table, details));
}
