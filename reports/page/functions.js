// The table of functions, and beside it the chosen one's callers, callees and source lines.

/** @typedef {{ name: string, label: string, group: string, self: number, total: number, max: number, calls: number | null }} Summary */

/** @type {(node: Times, clock: Clock) => { self: Spread, total: Spread }} */
const timesOn = (node, clock) => (clock === "wall" ? node : { self: node.cpu_self, total: node.cpu_total });

/**
 * With a library's inner functions charged to the one that the program called, as in the text.
 * @type {(profile: Profile, clock: Clock, ranks: number) => Summary[]}
 */
function summariesOf(profile, clock, ranks) {
  /** @type {Map<string, Summary>} */
  const byLabel = new Map();
  for (const node of profile.calltree.filter((node) => timesOn(node, clock).total.sum > 0)) {
    const summary = byLabel.get(node.label) ?? { name: node.name, label: node.label, group: node.group, self: 0, total: 0, max: 0, calls: null };
    summary.self += timesOn(node, clock).self.mean;
    byLabel.set(node.label, summary);
  }
  for (const row of profile.functions) {
    const summary = byLabel.get(row.label);
    if (!summary) continue;
    summary.total += timesOn(row, clock).total.mean;
    summary.max = Math.max(summary.max, summary.total, timesOn(row, clock).total.max);
    if (row.calls !== null) summary.calls = (summary.calls ?? 0) + row.calls / ranks;
  }
  return [...byLabel.values()].sort((a, b) => b.self - a.self || b.total - a.total);
}

/** @type {(title: string, pairs: [string, number][], choose: (label: string) => void, amount: (value: number) => string) => Node[]} */
function neighbourList(title, pairs, choose, amount) {
  /** @type {Map<string, number>} */
  const sums = new Map();
  for (const [name, time] of pairs) if (time > 0) sums.set(name, (sums.get(name) ?? 0) + time);
  if (!sums.size) return [];
  /** @type {Column<[string, number]>[]} */
  const columns = [
    { title, value: (pair) => pair[0], show: (pair) => make("span", "link", pair[0]) },
    { title: "Total", value: (pair) => pair[1], show: (pair) => amount(pair[1]) },
  ];
  const largest = [...sums].sort((a, b) => b[1] - a[1]).slice(0, 8);
  return [sortableTable(columns, largest, (pair) => choose(pair[0]))];
}

/** @type {(source: Source, whole: number) => Node[]} */
function sourceListing(source, whole) {
  const most = greatest(source.lines.map((line) => line.amount));
  const listing = make("div", "source");
  source.lines.forEach((line, index) => {
    if (index && line.text !== null && line.number > source.lines[index - 1].number + 1) listing.append(make("div", "faint", "\u22ef"));
    const share = line.amount ? percent(line.amount, whole) : "";
    const row = make("div", "", make("span", "", share), make("span", "", String(line.number)), line.text ?? "");
    row.style.background = `hsl(24 95% 58% / ${(0.45 * line.amount) / most})`;
    listing.append(row);
  });
  const isMissing = source.lines.every((line) => line.text === null);
  const remark = isMissing ? " (not at hand)" : source.isNewer ? " (changed since the run)" : "";
  return [make("h3", "", source.file.split("/").pop() + remark), listing];
}

/** @type {(profile: Profile, clock: Clock, ranks: number) => { element: HTMLElement, choose: (label: string) => void }} */
function functionsSection(profile, clock, ranks) {
  const { calltree } = profile;
  const amount = amountsIn(profile.unit);
  const summaries = summariesOf(profile, clock, ranks);
  const whole = summaries.reduce((sum, row) => sum + row.self, 0);
  const details = Object.assign(make("div", "scroll"), { id: "details" });
  const table = make("div");

  /** @type {(label: string) => void} */
  const choose = (label) => {
    const edges = calltree.flatMap((node) =>
      node.parent === null ? [] : [{ caller: calltree[node.parent].label, callee: node.label, time: timesOn(node, clock).total.mean }]);
    const others = edges.filter((edge) => edge.caller !== edge.callee);
    details.replaceChildren(
      make("h3", "", summaries.find((row) => row.label === label)?.name ?? label),
      ...neighbourList("Callers", others.filter((edge) => edge.callee === label).map((edge) => [edge.caller, edge.time]), choose, amount),
      ...neighbourList("Callees", others.filter((edge) => edge.caller === label).map((edge) => [edge.callee, edge.time]), choose, amount),
      ...profile[clock].sources.filter((source) => source.label === label).flatMap((source) => sourceListing(source, whole)),
    );
  };

  /** @type {Column<Summary>[]} */
  const columns = [
    { title: "Function", value: (row) => row.name, show: (row) => make("span", "", swatch(groupColour(row.group)), row.label) },
    { title: "", value: (row) => row.self, show: (row) => bar( row.self / summaries[0].self) },
    { title: "Share", value: (row) => row.self, show: (row) => percent(row.self, whole) },
    { title: "Self", value: (row) => row.self, show: (row) => amount(row.self) },
    { title: "Total", value: (row) => row.total, show: (row) => amount(row.total) },
  ];
  if (ranks > 1) columns.push({ title: "Max total", value: (row) => row.max, show: (row) => amount(row.max) });
  if (summaries.some((row) => row.calls !== null))
    columns.push({ title: "Calls", value: (row) => row.calls ?? -1, show: (row) => (row.calls === null ? "" : count(row.calls)) });

  /** @type {(text: string) => void} */
  const filter = (text) => {
    const rows = summaries.filter((row) => row.name.toLowerCase().includes(text));
    table.replaceChildren(sortableTable(columns, rows, (row) => choose(row.label)));
  };
  filter("");
  if (summaries.length) choose(summaries[0].label);
  return { element: section("functions", "Functions", [searchBox("Filter", filter)], make("div", "split", table, details)), choose };
}

/** @type {(report: Report) => HTMLElement} */
function regionsSection(report) {
  const shallowest = report.regions.reduce((least, row) => Math.min(least, row.path.length), Infinity);
  /** @type {(title: string, time: (row: Region) => number | undefined) => Column<Region>} */
  const timeColumn = (title, time) => ({ title, value: (row) => time(row) ?? 0, show: (row) => (row.throttled ? "only counted" : seconds(time(row) ?? 0)) });
  /** @type {Column<Region>[]} */
  const columns = [
    { title: "Region", value: (row) => row.path.join(" > "), show: (row) => "    ".repeat(row.path.length - shallowest) + row.name },
    { title: "", value: (row) => row.total?.mean ?? 0, show: (row) => bar( Math.min((row.total?.mean ?? 0) / report.run.wall_seconds, 1)) },
    timeColumn("Total", (row) => row.total?.mean),
    timeColumn("Self", (row) => row.self?.mean),
    timeColumn("Min total", (row) => row.total?.min),
    timeColumn("Max total", (row) => row.total?.max),
    { title: "Calls", value: (row) => row.calls, show: (row) => count(row.calls / report.run.ranks) },
  ];
  return section("regions", "Regions", [make("span", "faint", "Exact wall time; mean over ranks")], sortableTable(columns, report.regions));
}
