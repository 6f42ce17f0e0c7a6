// The chosen measure in the chosen stretch of the run, which most parts of the page follow.

const AMOUNT_KEYS = ["measure", "from", "to"];
/** @type {FunctionName} */
const SMALL_PATHS = { label: "[small paths]", group: "ETC" };

/** @type {(data: RunData, func: number) => FunctionName} */
const nameOf = (data, func) => data.functions[func] ?? SMALL_PATHS;

/** @type {(data: RunData) => Profile} */
function chosenProfile({ profiles, measure }) {
  return profiles.find(({ metric }) => metric === chosen("measure")) ?? profiles.find(({ metric }) => metric === measure) ?? profiles[0];
}

/** @type {(axis: TimeAxis, time: number) => number} */
function nearestEdge({ edges }, time) {
  return edges.reduce((best, edge, index) => (Math.abs(edge - time) < Math.abs(edges[best] - time) ? index : best), 0);
}

/**
 * The URL has it in seconds, as --window takes it.
 * @type {(data: RunData) => Stretch | null}
 */
function chosenStretch({ axis }) {
  if (typeof axis === "string" || !chosen("to")) return null;
  const [first, end] = [nearestEdge(axis, +chosen("from")), nearestEdge(axis, +chosen("to"))];
  return first < end ? { first, end } : null;
}

/** @type {(axis: TimeAxis, stretch: Stretch | null) => Record<string, string>} */
function stretchChoice({ edges }, stretch) {
  const isWhole = !stretch || stretch.end - stretch.first === edges.length - 1;
  return { from: isWhole ? "" : edges[stretch.first].toFixed(6), to: isWhole ? "" : edges[stretch.end].toFixed(6), range: "" };
}

/** @type {(axis: TimeAxis, stretch: Stretch) => string} */
const stretchText = ({ edges }, { first, end }) => `${seconds(edges[first])} to ${seconds(edges[end])}`;

/** @type {(profile: Profile, series: Series, stretch: Stretch) => number} */
function amountIn({ step }, series, { first, end }) {
  let sum = 0;
  for (let epoch = Math.max(first, series[1]); epoch < end && epoch - series[1] + 2 < series.length; epoch++)
    sum += series[epoch - series[1] + 2];
  return sum * step;
}

/**
 * A parent comes before its children.
 * @type {(rows: PathRow[], of: (series: Series) => number) => PathNode[]}
 */
function pathNodes(rows, of) {
  /** @type {PathNode[]} */
  const nodes = [];
  for (const [parent, func, series] of rows) {
    const own = of(series);
    const node = { func, parent: nodes[parent] ?? null, children: [], own, total: own };
    node.parent?.children.push(node);
    nodes.push(node);
  }
  for (const node of [...nodes].reverse()) if (node.parent) node.parent.total += node.total;
  return nodes;
}

/** @type {{ choice: string, amounts: Amounts } | undefined} */
let lastAmounts;

/** @type {(data: RunData) => Amounts} */
function chosenAmounts(data) {
  if (lastAmounts?.choice === snapshotOf(AMOUNT_KEYS)) return lastAmounts.amounts;
  const profile = chosenProfile(data);
  const stretch = profile.isOfWholeRun ? null : chosenStretch(data);
  /** @type {(series: Series) => number} */
  const of = (series) => (stretch ? amountIn(profile, series, stretch) : series[0]);
  const whole = sumOf(profile.groups.map(([, series]) => of(series)));
  const amounts = { profile, stretch, format: formatOf(profile.unit), whole, of, nodes: pathNodes(profile.paths, of) };
  lastAmounts = { choice: snapshotOf(AMOUNT_KEYS), amounts };
  return amounts;
}

/**
 * Says what a section's numbers are of.
 * @param {RunData} data
 */
function scopeLine(data) {
  const line = make("p", "scope faint");
  watch(AMOUNT_KEYS, () => {
    const { profile, stretch } = chosenAmounts(data);
    const when = stretch && typeof data.axis !== "string" ? `; ${stretchText(data.axis, stretch)}`
      : chosenStretch(data) ? "; the whole run, since counted calls have no time axis" : "";
    line.textContent = `${profile.title}${data.report.run.ranks > 1 ? "; mean over ranks" : ""}${when}`;
  });
  return line;
}

/** @type {(data: RunData) => Phase | undefined} */
function chosenPhase(data) {
  const stretch = chosenStretch(data);
  return typeof data.axis === "string" ? undefined : data.axis.phases.find(({ first, end }) => first === stretch?.first && end === stretch.end);
}
