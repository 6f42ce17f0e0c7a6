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
 * @type {(paths: PathPart[], metric: ComparedMetric) => HTMLElement}
 */
function differentialFlame(paths, metric) {
  const amount = comparedAmount(metric);
  const reach = greatest(paths.map((path) => (path.significant ? Math.abs(path.change) : 0)));
  const boxes = paths.map((path) => ({
    id: path.id,
    parent: path.parent,
    name: path.name,
    seconds: path.new_total,
    colour: path.significant ? divergingColour(Math.sign(path.change) * 0.25 + (0.75 * path.change) / reach) : groupColour("ETC", path.name),
    tip: `was ${amount(path.base_total)}\nits own: ${signed(amount(path.change))} (${verdict(path, metric)})`,
  }));
  return flameSection(boxes, [make("span", "faint", swatch(divergingColour(1)), `${directions(metric).more} \u2003`, swatch(divergingColour(-1)), directions(metric).less)], undefined, amount);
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
  const { canvas } = drawing(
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
      labels.forEach((label, index) => index % stride || drawLabel(context, label, xOf(index), bottom + 16, 96));
      lines.forEach((line, number) => {
        context.strokeStyle = context.fillStyle = colours[number];
        context.lineWidth = number ? 1.6 : 2.6;
        context.beginPath();
        line.seconds.forEach((time, index) => context.lineTo(xOf(index), yOf(time)));
        context.stroke();
        line.seconds.forEach((time, index) => context.fillRect(xOf(index) - 2.5, yOf(time) - 2.5, 5, 5));
      });
    },
  );
  addTip(canvas, (x) => {
    const index = Math.round((x - xOf(0)) / (xOf(1) - xOf(0)));
    return labels[index] && [labels[index], ...lines.map((line) => `${shortName(line.name)}: ${amount(line.seconds[index])}`)].join("\n");
  });
  return [canvas, make("div", "legend", ...lines.map((line, index) => make("span", "", swatch(colours[index]), shortName(line.name))))];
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
  const { base, new: now, metric, differences, regressions, threshold_percent: threshold } = comparison;
  const amount = comparedAmount(metric);
  const key = comparison.trend?.key ? `${comparison.trend.key} ` : "";
  document.title = `${base.label} and ${now.label} - prun`;
  /** @type {(side: Side) => string} */
  const runs = (side) => (side.runs > 1 ? `mean of ${side.runs} runs` : "one run");
  const verdicts = regressions.map(({ text }) => make("p", "finding slower", `Regression: ${text}.`));
  if (threshold !== null && !verdicts.length) verdicts.push(make("p", "faster", `Nothing that matters is significantly ${metric.unit === "seconds" ? "slower" : "larger"} by over ${threshold}%.`));
  const remarks = [
    ...verdicts,
    ...comparison.notes.map((note) => make("p", "finding", note)),
    ...differences.map((item) => make("p", "", make("span", "faint", `${item.key}: `), `${item.base ?? "(none)"} \u2192 ${item.new ?? "(none)"}`)),
  ];
  return [
    make("div", "brand", "prun comparison"),
    make("h1", "", `${key}${base.label} \u2192 ${now.label}`),
    make("p", "faint", now.command ?? ""),
    make("div", "tiles",
      tile(`base's ${metric.label}, ${runs(base)}`, amount(metric.base)),
      tile(`new, ${runs(now)}`, amount(metric.new)),
      tile(verdict(metric, metric), make("span", verdictClass(metric), changePercent(metric))),
      tile("interval of the change", `${signed(amount(metric.low))} to ${signed(amount(metric.high))}`)),
    ...(remarks.length ? [section("findings", "Summary", [], ...remarks)] : []),
    ...(comparison.scaling ? [scalingSection(comparison.scaling)] : comparison.trend ? [trendSection(comparison.trend, metric)] : []),
    ...(comparison.paths.length ? [differentialFlame(comparison.paths, metric)] : []),
    ...comparison.tables.map((table) => Object.assign(tableSection(table), { id: LINKED_TABLES.find((key) => key === table.key) ?? "" })),
  ];
}
