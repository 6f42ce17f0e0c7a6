// The page of a comparison.

const CHART_HEIGHT = 260;

/** @type {(change: Change) => string} */
const verdict = (change) => (!change.significant ? "noise" : change.change > 0 ? "slower" : "faster");
/** @type {(text: string) => string} */
const signed = (text) => (text.startsWith("-") ? text : `+${text}`);
/** @type {(change: Change) => string} */
const changePercent = (change) => (change.percent === null ? "new" : signed(`${change.percent.toFixed(1)}%`));

/** @type {(id: string, title: string, all: Part[], remark: string) => HTMLElement[]} */
function changesSection(id, title, all, remark) {
  const parts = all.filter((part) => part.base || part.new);
  const reach = greatest(parts.map((part) => Math.max(-part.low, part.high)));
  /** @type {Column<Part>[]} */
  const columns = [
    { title: "Name", value: (part) => (part.path ?? [part.name]).join(" > "), show: (part) => (part.path ?? [part.name]).slice(-3).map(shortName).join(" \u203a ") },
    { title: "Base", value: (part) => part.base, show: (part) => seconds(part.base) },
    { title: "New", value: (part) => part.new, show: (part) => seconds(part.new) },
    { title: "Change", value: (part) => part.change, show: (part) => signed(seconds(part.change)) },
    { title: "%", value: (part) => part.percent ?? Infinity, show: changePercent },
    { title: "Interval", value: (part) => part.low, show: (part) => bar(0.5 + part.low / reach / 2, 0.5 + part.high / reach / 2, `interval ${verdict(part)}`) },
    { title: "Verdict", value: verdict, show: (part) => make("span", verdict(part), verdict(part)) },
  ];
  return parts.length ? [section(id, title, [make("span", "faint", remark)], sortableTable(columns, parts))] : [];
}

/**
 * Widths are the new run's. A box is coloured only for a change in its own time that is not noise.
 * @type {(paths: PathPart[]) => HTMLElement}
 */
function differentialFlame(paths) {
  const reach = greatest(paths.map((path) => (path.significant ? Math.abs(path.change) : 0)));
  const boxes = paths.map((path) => ({
    id: path.id,
    parent: path.parent,
    name: path.name,
    seconds: path.new_total,
    colour: path.significant ? divergingColour(Math.sign(path.change) * 0.25 + (0.75 * path.change) / reach) : groupColour("ETC", path.name),
    tip: `was ${seconds(path.base_total)}\nits own time: ${signed(seconds(path.change))} (${verdict(path)})`,
  }));
  return flameSection(boxes, [make("span", "faint", swatch(divergingColour(1)), "slower \u2003", swatch(divergingColour(-1)), "faster")]);
}

/** @type {(labels: string[], lines: { name: string, seconds: number[] }[]) => Node[]} */
function lineChart(labels, lines) {
  const [left, right, top, bottom] = [64, 50, 12, CHART_HEIGHT - 28];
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
        context.fillText(seconds(time), 0, yOf(time));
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
    return labels[index] && [labels[index], ...lines.map((line) => `${shortName(line.name)}: ${seconds(line.seconds[index])}`)].join("\n");
  });
  return [canvas, make("div", "legend", ...lines.map((line, index) => make("span", "", swatch(colours[index]), shortName(line.name))))];
}

/** @type {(trend: Trend) => HTMLElement} */
function trendSection({ key, points, functions }) {
  const lines = [{ name: "wall time", seconds: points.map((point) => point.new) }, ...functions];
  return section("trend", key ? `Trend by ${key}` : "Trend", [], ...lineChart(points.map((point) => point.label), lines));
}

/** @type {(scaling: Scaling) => HTMLElement[]} */
function scalingSections({ kind, points, loss, startup_loss: startup, functions }) {
  const lines = [
    { name: "wall time", seconds: points.map((point) => point.new) },
    { name: "ideal", seconds: points.map((point) => point.new - point.change) },
  ];
  const labels = points.map((point) => `${point.cores}: ${percent(point.efficiency ?? 0, 1)}`);
  const ideal = functions.map((part) => ({ ...part, base: part.new - part.change, percent: part.base ? (100 * part.change) / (part.new - part.change) : null }));
  return [
    section("scaling", `Scaling (${kind})`, [make("span", "faint", "Cores: efficiency")], ...lineChart(labels, lines)),
    ...changesSection("losses", "Time lost against ideal scaling", ideal, `${seconds(loss)} in all, ${seconds(startup)} of it in start-up; the base is scaled to the ideal`),
  ];
}

/** @type {(comparison: Comparison) => Node[]} */
function comparisonPage(comparison) {
  const { base, new: now, wall, differences, regressions, threshold_percent: threshold } = comparison;
  const key = comparison.trend?.key ? `${comparison.trend.key} ` : "";
  document.title = `${base.label} and ${now.label} - prun`;
  /** @type {(side: Side) => string} */
  const runs = (side) => (side.runs > 1 ? `mean of ${side.runs} runs` : "one run");
  const verdicts = regressions.map(({ text }) => make("p", "finding slower", `Regression: ${text}.`));
  if (threshold !== null && !verdicts.length) verdicts.push(make("p", "faster", `Nothing that matters is significantly slower by over ${threshold}%.`));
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
      tile(`base, ${runs(base)}`, seconds(wall.base)),
      tile(`new, ${runs(now)}`, seconds(wall.new)),
      tile(verdict(wall), make("span", verdict(wall), changePercent(wall))),
      tile("interval of the change", `${signed(wall.low.toFixed(2))} to ${signed(wall.high.toFixed(2))} s`)),
    ...(remarks.length ? [section("findings", "Summary", [], ...remarks)] : []),
    ...(comparison.scaling ? scalingSections(comparison.scaling) : comparison.trend ? [trendSection(comparison.trend)] : []),
    ...(comparison.paths.length ? [differentialFlame(comparison.paths)] : []),
    ...changesSection("regions", "Changes by region", comparison.regions, "Inclusive wall time"),
    ...changesSection("functions", "Changes by function", comparison.functions, "The main thread's wall time"),
    ...changesSection("paths", "Changes by call path", comparison.paths, "The last function's own time"),
  ];
}
