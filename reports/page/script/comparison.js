// The page of a comparison.

const CHART_HEIGHT = 260;
// A link can lead to these, as in page.html#functions.
const LINKED_TABLES = ["totals", "regions", "functions", "paths"];

/** @type {(change: Change) => string} */
const verdictClass = (change) => (!change.significant ? "noise" : change.change > 0 ? "slower" : "faster");
/** @type {(metric: ComparedMetric) => { more: string, less: string }} */
const directions = (metric) => (metric.unit === "seconds" ? { more: "slower", less: "faster" } : { more: "more", less: "less" });
/** @type {(change: Change, metric: ComparedMetric) => string} */
const verdict = (change, metric) => (!change.significant ? "noise" : directions(metric)[change.change > 0 ? "more" : "less"]);
/** @type {(metric: ComparedMetric) => (value: number) => string} */
const comparedAmount = (metric) => (metric.unit === "seconds" ? seconds : (value) => count(value) + (metric.unit === "bytes" ? " bytes" : ""));
/** @type {(text: string) => string} */
const signed = (text) => (text.startsWith("-") ? text : `+${text}`);
/** @type {(change: Change) => string} */
const changePercent = (change) => (change.percent === null ? "new" : signed(`${change.percent.toFixed(1)}%`));

/**
 * Widths are the new run's. A box is coloured only for a change in its own amount that is not noise.
 * @type {(paths: PathPart[], metric: ComparedMetric) => Flame}
 */
function differentialFlame(paths, metric) {
  const format = comparedAmount(metric);
  const reach = greatest(paths.map((path) => (path.significant ? Math.abs(path.change) : 0)));
  /** @type {Map<number | null, FlameBox[]>} */
  const below = new Map();
  for (const path of paths.filter((path) => path.new_total > 0).sort((a, b) => b.new_total - a.new_total)) {
    const interval = `between ${signed(format(path.low))} and ${signed(format(path.high))}`;
    const box = {
      key: String(path.id),
      label: shortName(path.name),
      name: path.name,
      amount: path.new_total,
      colour: path.significant ? divergingColour(Math.sign(path.change) * 0.25 + (0.75 * path.change) / reach) : groupColour("ETC", path.name),
      tip: `was ${format(path.base_total)}\nits own: ${signed(format(path.change))} (${verdict(path, metric)}), ${interval}`,
      children: () => below.get(path.id) ?? [],
    };
    below.get(path.parent)?.push(box) ?? below.set(path.parent, [box]);
  }
  const root = rootBox(below.get(null) ?? []);
  /** @type {(box: FlameBox, test: (label: string) => boolean) => number} */
  const matchedBelow = (box, test) => sumOf(box.children().map((child) => (test(child.label) ? child.amount : matchedBelow(child, test))));
  return { root, format, matched: (test) => matchedBelow(root, test) };
}

/** @type {(paths: PathPart[], metric: ComparedMetric) => HTMLElement} */
function differentialFlameSection(paths, metric) {
  const { more, less } = directions(metric);
  const key = make("span", "faint", swatch(divergingColour(1)), `${more} \u2003`, swatch(divergingColour(-1)), less);
  return flameSection([], () => differentialFlame(paths, metric), [key], []);
}

/** @type {(table: Table, index: number) => HTMLElement} */
function changesSection(table, index) {
  const place = make("div");
  const id = LINKED_TABLES.find((key) => key === table.key) ?? `table-${index}`;
  watch(["search"], () => refill(place, tableElement({ ...table, title: null }, id, searchTest("search"))));
  return table.title ? section(id, table.title, [], place) : place;
}

/** @type {(labels: string[], lines: { name: string, seconds: number[] }[], amount: (value: number) => string) => Node[]} */
function lineChart(labels, lines, amount) {
  const [left, right, top, bottom] = [amount === seconds ? 64 : 130, 50, 12, CHART_HEIGHT - 28];
  const most = greatest(lines.flatMap((line) => line.seconds)) || 1;
  const colours = lines.map((_, index) => (index ? `hsl(${(index * 137 + 250) % 360} 62% 52%)` : themeColour("ink")));
  /** @type {(index: number) => number} */
  const xOf = (index) => left + 20 + (index * (canvas.clientWidth - left - right - 20)) / (labels.length - 1);
  /** @type {(time: number) => number} */
  const yOf = (time) => bottom - ((bottom - top) * time) / most;
  /** @type {(index: number) => string} */
  const describe = (index) => [labels[index], ...lines.map((line) => `${shortName(line.name)}: ${amount(line.seconds[index])}`)].join("\n");
  /** @type {Drawing} */
  const { canvas, draw } = drawing(
    "Chart. Left and right move from point to point.",
    () => CHART_HEIGHT,
    (context, width) => {
      for (const time of [0, 0.25, 0.5, 0.75, 1].map((share) => share * most)) {
        context.fillStyle = themeColour("rule");
        context.fillRect(left, yOf(time), width - left, 1);
        context.fillStyle = themeColour("faint");
        context.fillText(amount(time), 0, yOf(time));
      }
      context.textAlign = "center";
      const stride = Math.ceil(100 / (xOf(1) - xOf(0)));
      // Counted from the end, so that the newest has its label.
      labels.forEach((label, index) => (labels.length - 1 - index) % stride || drawLabel(context, label, xOf(index), bottom + 16, 96));
      lines.forEach((line, number) => {
        context.strokeStyle = context.fillStyle = colours[number];
        context.lineWidth = number ? 1.6 : 2.6;
        context.beginPath();
        line.seconds.forEach((time, index) => context.lineTo(xOf(index), yOf(time)));
        context.stroke();
        line.seconds.forEach((time, index) => context.fillRect(xOf(index) - 2.5, yOf(time) - 2.5, 5, 5));
      });
      drawCursor(context, xOf(cursor.column) - 8, 0, 16, bottom + 8);
    },
  );
  const cursor = walkCellsByKey({ canvas, draw }, () => ({ rows: 1, columns: labels.length }), (_, index) => describe(index));
  addTip(canvas, (x) => {
    const index = Math.round((x - xOf(0)) / (xOf(1) - xOf(0)));
    return labels[index] && describe(index);
  });
  return [canvas, cursor.status, make("div", "legend", ...lines.map((line, index) => make("span", "", swatch(colours[index]), shortName(line.name))))];
}

/** @type {(trend: Trend, metric: ComparedMetric) => HTMLElement} */
function trendSection({ key, points, functions }, metric) {
  const lines = [{ name: metric.label, seconds: points.map((point) => point.new) }, ...functions];
  return section("trend", key ? `Trend by ${key}` : "Trend", [], ...lineChart(points.map((point) => point.label), lines, comparedAmount(metric)));
}

/** @type {(scaling: Scaling) => HTMLElement} */
function scalingSection({ kind, points }) {
  const lines = [
    { name: "wall time", seconds: points.map((point) => point.new) },
    { name: "ideal", seconds: points.map((point) => point.new - point.change) },
  ];
  const labels = points.map((point) => `${point.cores}: ${percent(point.efficiency ?? 0, 1)}`);
  return section("scaling", `Scaling (${kind})`, [make("span", "faint", "Cores: efficiency")], ...lineChart(labels, lines, seconds));
}

/** @type {(comparison: Comparison) => Node[]} */
function comparisonPage(comparison) {
  const { base, new: now, metric, regressions, threshold_percent: threshold, tables: [header, ...tables] } = comparison;
  const amount = comparedAmount(metric);
  const key = comparison.trend?.key ? `${comparison.trend.key} ` : "";
  document.title = `${base.label} and ${now.label} - prun`;
  /** @type {(side: Side) => string} */
  const runs = (side) => (side.runs > 1 ? `mean of ${side.runs} runs` : "one run");
  const verdicts = regressions.map(({ text }) => make("p", "finding slower", `Regression: ${text}.`));
  if (threshold !== null && !verdicts.length) verdicts.push(make("p", "faster", `Nothing that matters is significantly ${metric.unit === "seconds" ? "slower" : "larger"} by over ${threshold}%.`));
  return [
    make("div", "brand", "prun comparison"),
    make("h1", "", `${key}${base.label} \u2192 ${now.label}`),
    make("p", "faint", now.command ?? ""),
    make("div", "tiles",
      tile(`base's ${metric.label}, ${runs(base)}`, amount(metric.base)),
      tile(`new, ${runs(now)}`, amount(metric.new)),
      tile(verdict(metric, metric), make("span", verdictClass(metric), changePercent(metric))),
      tile("interval of the change", `${signed(amount(metric.low))} to ${signed(amount(metric.high))}`)),
    section("findings", "Summary", [], ...verdicts, tableElement(header, "header")),
    make("div", "toolbar", searchBox("Search", "search")),
    ...(comparison.scaling ? [scalingSection(comparison.scaling)] : comparison.trend ? [trendSection(comparison.trend, metric)] : []),
    ...(comparison.paths.length ? [differentialFlameSection(comparison.paths, metric)] : []),
    ...tables.map(changesSection),
  ];
}
