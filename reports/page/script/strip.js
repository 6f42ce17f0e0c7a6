// The run over time: what it did by group, its memory, and its devices. Here a stretch is chosen.

const PHASE_HEIGHT = 20;
const ACTIVITY_HEIGHT = 96;
const SMALL_LANE_HEIGHT = 40;
const LANE_GAP = 18;
const STRIP_KEYS = "Drag over a stretch, or click a phase. Arrow keys move, with Shift they choose; Escape gives the whole run.";

/** @typedef {{ title: string, height: number, full?: number, format: Format, layers: { name: string, colour: string, values: number[] }[] }} Lane */

/**
 * For each second of the run, so that epochs of different length compare.
 * @type {(axis: TimeAxis, profile: Profile, height: number) => Lane}
 */
function activityLane({ edges, memory }, profile, height) {
  const layers = [...profile.groups].sort((a, b) => b[1][0] - a[1][0]).map(([name, series]) => {
    const values = memory.map((_, first) => amountIn(profile, series, { first, end: first + 1 }) / (edges[first + 1] - edges[first] || Infinity));
    return { name, colour: groupColour(name), values };
  });
  /** @type {Format} */
  const format = (rate) => (profile.unit === "seconds" ? percent(rate, 1) : `${formatOf(profile.unit)(rate)} a second`);
  return { title: profile.title, height, full: profile.metric === "time" ? 1 : undefined, format, layers };
}

/** @type {(data: RunData, axis: TimeAxis) => Lane[]} */
function stripLanes(data, axis) {
  const profile = chosenProfile(data).isOfWholeRun ? data.profiles[0] : chosenProfile(data);
  const devices = data.profiles.filter((each) => each.metric === "device_time" && each !== profile);
  const memory = { name: "memory", colour: groupColour("HEAP"), values: axis.memory };
  /** @type {Lane} */
  const memoryLane = { title: "Memory of the largest process", height: SMALL_LANE_HEIGHT, full: greatest(axis.memory), format: (bytes) => `${count(bytes / 1e6)} MB`, layers: [memory] };
  return [
    activityLane(axis, profile, ACTIVITY_HEIGHT),
    ...devices.map((each) => activityLane(axis, each, SMALL_LANE_HEIGHT)),
    ...(greatest(axis.memory) ? [memoryLane] : []),
  ];
}

/** @type {(context: CanvasRenderingContext2D, axis: TimeAxis, lane: Lane, top: number, xOf: (edge: number) => number) => void} */
function paintLane(context, { edges, memory }, { title, height, full, format, layers }, top, xOf) {
  const lengths = memory.map((_, epoch) => edges[epoch + 1] - edges[epoch]);
  const sums = memory.map((_, epoch) => sumOf(layers.map(({ values }) => values[epoch])));
  // The first and the last epoch can be slivers, in which one sample is a very high rate.
  const most = full ?? (greatest(sums.filter((_, epoch) => lengths[epoch] > greatest(lengths) / 2)) || 1);
  const bottom = top + LANE_GAP + height;
  context.fillStyle = themeColour("faint");
  drawLabel(context, `${title}, up to ${format(most)}`, 0, top + LANE_GAP / 2 + 1, xOf(memory.length));
  sums.forEach((sum, epoch) => {
    let y = bottom;
    for (const { colour, values } of layers) {
      const part = (height * values[epoch]) / Math.max(most, sum);
      context.fillStyle = colour;
      context.fillRect(xOf(epoch), (y -= part), xOf(epoch + 1) - xOf(epoch), part);
    }
  });
}

/** @type {(data: RunData, axis: TimeAxis) => Drawing & { status: HTMLElement }} */
function stripDrawing(data, axis) {
  const { edges, phases } = axis;
  const epochs = edges.length - 1;
  const lanesTop = AXIS_HEIGHT + (phases.length > 1 ? PHASE_HEIGHT : 0);
  const status = statusLine();
  /** @type {Lane[]} */
  let lanes = [];
  /** @type {Stretch | null} */
  let dragged = null;
  let [cursor, anchor] = [0, 0];
  const height = () => lanesTop + sumOf(lanes.map((lane) => LANE_GAP + lane.height));
  /** @type {(edge: number) => number} */
  const xOf = (edge) => Math.round((canvas.clientWidth * (edges[edge] - edges[0])) / (edges[epochs] - edges[0]));
  /** @type {(x: number) => number} */
  const epochAt = (x) => clamp(edges.filter((_, edge) => xOf(edge) <= x).length - 1, 0, epochs - 1);
  /** @type {(one: number, other: number) => Stretch} */
  const stretchOver = (one, other) => ({ first: Math.min(one, other), end: Math.max(one, other) + 1 });
  /** @type {(epoch: number) => string[]} */
  const describe = (epoch) => [
    stretchText(axis, stretchOver(epoch, epoch)),
    ...lanes.flatMap(({ layers, format }) => layers.filter(({ values }) => values[epoch]).map(({ name, values }) => `${name} ${format(values[epoch])}`)),
  ];

  const { canvas, draw } = drawing(`The run over time. ${STRIP_KEYS}`, height, (context, width) => {
    drawTimeAxis(context, 0, width, edges[0], edges[epochs]);
    for (const { name, first, end } of phases.length > 1 ? phases : []) {
      context.fillStyle = themeColour("wash");
      context.fillRect(xOf(first), AXIS_HEIGHT, xOf(end) - xOf(first) - 2, PHASE_HEIGHT);
      context.fillStyle = themeColour("ink");
      context.fillText(xOf(end) - xOf(first) > 70 ? `Phase ${name}` : name, xOf(first) + 3, AXIS_HEIGHT + PHASE_HEIGHT / 2);
    }
    lanes.reduce((top, lane) => (paintLane(context, axis, lane, top, xOf), top + LANE_GAP + lane.height), lanesTop);
    const stretch = dragged ?? chosenStretch(data);
    context.fillStyle = themeColour("veil");
    if (stretch) context.fillRect(0, AXIS_HEIGHT, xOf(stretch.first), height());
    if (stretch) context.fillRect(xOf(stretch.end), AXIS_HEIGHT, width, height());
    drawCursor(context, xOf(cursor), lanesTop, xOf(cursor + 1) - xOf(cursor), height() - lanesTop);
  });

  /** @type {(epoch: number, event: KeyboardEvent) => void} */
  const moveTo = (epoch, { shiftKey }) => {
    cursor = clamp(epoch, 0, epochs - 1);
    if (shiftKey) choose(stretchChoice(axis, stretchOver(anchor, cursor)), "stretch");
    else anchor = cursor;
    status.textContent = describe(cursor).join("; ");
    draw();
  };
  onKeys(canvas, {
    ArrowLeft: (event) => moveTo(cursor - 1, event),
    ArrowRight: (event) => moveTo(cursor + 1, event),
    Home: (event) => moveTo(0, event),
    End: (event) => moveTo(epochs, event),
    Enter: () => choose(stretchChoice(axis, phases.find(({ end }) => cursor < end) ?? null)),
    Escape: () => choose(stretchChoice(axis, null)),
  });
  onDrag(canvas, (from, to) => {
    dragged = stretchOver(epochAt(from), epochAt(to));
    status.textContent = stretchText(axis, dragged);
    draw();
  }, (from, to, { type }) => {
    const stretch = from === to ? phases.find(({ end }) => epochAt(from) < end) : dragged;
    dragged = null;
    if (type === "pointerup") choose(stretchChoice(axis, stretch ?? null));
    draw();
  });
  addTip(canvas, (x) => describe(epochAt(x)).join("\n"));
  watch(AMOUNT_KEYS, () => {
    const stretch = chosenStretch(data);
    lanes = stripLanes(data, axis);
    status.textContent = stretch ? stretchText(axis, stretch) : "The whole run";
    draw();
  });
  return { canvas, draw, status };
}

/** @type {(data: RunData) => Node[]} */
function groupShares(data) {
  const { profile, of, whole } = chosenAmounts(data);
  const groups = profile.groups.map(([group, series]) => ({ group, amount: of(series) })).filter(({ amount }) => amount > whole / 2000);
  groups.sort((a, b) => b.amount - a.amount);
  const pieces = groups.map(({ group, amount }) => {
    const piece = make("div");
    piece.style.cssText = `flex: ${(100 * amount) / whole}; background: ${groupColour(group)}`;
    return piece;
  });
  const keys = groups.map(({ group, amount }) => make("span", "", swatch(groupColour(group)), `${group} ${percent(amount, whole)}`));
  return [make("div", "shares", ...pieces), make("div", "legend", ...keys)];
}

/** @param {RunData} data */
function stripSection(data) {
  const { axis } = data;
  const shares = make("div");
  watch(AMOUNT_KEYS, () => shares.replaceChildren(...groupShares(data)));
  if (typeof axis === "string")
    return section("strip", "By group", [], scopeLine(data), shares, make("p", "faint", `${axis[0].toUpperCase()}${axis.slice(1)}.`));
  const { canvas, status } = stripDrawing(data, axis);
  return section("strip", "Over time", [status], canvas, shares, make("p", "keys", STRIP_KEYS));
}

/**
 * The whole run, a phase, or what was dragged over.
 * @type {(data: RunData, axis: TimeAxis) => HTMLElement}
 */
function stretchChooser(data, axis) {
  const select = Object.assign(make("select"), { name: "stretch" });
  /** @type {(Stretch | null)[]} */
  let stretches = [];
  select.setAttribute("aria-label", "Stretch of the run");
  select.onchange = () => choose(stretchChoice(axis, stretches[select.selectedIndex]));
  watch(["from", "to"], () => {
    const phases = axis.phases.length > 1 ? axis.phases : [];
    const now = chosenPhase(data) ?? chosenStretch(data);
    stretches = [...new Set([null, ...phases, now])];
    /** @type {(stretch: Stretch | null, index: number) => string} */
    const textOf = (stretch, index) => (stretch ? `${phases[index - 1] ? `Phase ${phases[index - 1].name}: ` : ""}${stretchText(axis, stretch)}` : "The whole run");
    select.replaceChildren(...stretches.map((stretch, index) => new Option(textOf(stretch, index))));
    select.selectedIndex = stretches.indexOf(now);
  });
  return select;
}
