// The timeline, and what one of its tracks holds in the range that is shown.

const TRACK_GAP = 8;
const USAGE_HEIGHT = 34;
const SHORTEST_RANGE_NS = 100;
const TIMELINE_KEYS = "Drag to zoom, and with Shift to pan. Once it has the focus, the wheel and + and - zoom, left and right pan, up and down choose a track, and Escape shows all.";
const USAGES = [
  { title: "CPU use", unit: "cores", field: 1, scale: 1, group: "OMP" },
  { title: "memory", unit: "MB", field: 2, scale: 1e-6, group: "HEAP" },
];

/** @typedef {{ title: string, isSampled: boolean, rows: BarRow[], top: number }} PlacedTrack */

/** @type {(timeline: Timeline) => PlacedTrack[]} */
function placeTracks({ tracks, usage }) {
  let bottom = AXIS_HEIGHT + (usage.length ? USAGES.length * (USAGE_HEIGHT + TRACK_GAP) : 0);
  const all = tracks.map(({ rank, title, isSampled, rows }) => {
    const [used, top] = [rows.filter((row) => row.bars.length || row.omitted.length), bottom];
    bottom += used.length && used.length * BAR_ROW + TRACK_GAP;
    return { title: `rank ${rank} ${title}`, isSampled, rows: used.map(unpackRow), top };
  });
  return all.filter((track) => track.rows.length);
}

/** @type {(context: CanvasRenderingContext2D, timeline: Timeline, xOf: (time: number) => number, labelWidth: number) => void} */
function paintUsage(context, { usage, tracks, from }, xOf, labelWidth) {
  USAGES.forEach(({ title, unit, field, scale, group }, index) => {
    const bottom = AXIS_HEIGHT + index * (USAGE_HEIGHT + TRACK_GAP) + USAGE_HEIGHT;
    const most = greatest(usage.map((values) => values[field])) || 1;
    context.fillStyle = themeColour("ink");
    drawLabel(context, `rank ${tracks[0].rank} ${title}, up to ${+(most * scale).toPrecision(3)} ${unit}`, 0, bottom - USAGE_HEIGHT / 2, labelWidth - 12);
    context.fillStyle = groupColour(group);
    usage.forEach((values, at) => {
      const left = Math.round(xOf(at ? usage[at - 1][0] : from));
      context.fillRect(left, bottom, Math.round(xOf(values[0])) - left, (-USAGE_HEIGHT * values[field]) / most);
    });
  });
}

/** @type {(timeline: Timeline, tracks: PlacedTrack[]) => string[]} */
function timelineNotes({ longestOmitted, tooDeep, sampleDepth, isPartial, accuracy }, tracks) {
  const rows = tracks.flatMap((track) => track.rows);
  const kept = sumOf(rows.map((row) => row.begins.length));
  const omitted = sumOf(rows.flatMap((row) => row.omitted).map(({ bars }) => bars));
  return [
    `A bar too thin to see gets a mark, and fills its column by its share. Sampled stacks show their outermost ${sampleDepth} frames. Note that ${accuracy}.`,
    omitted ? `The page has the longest ${count(kept)} bars. The other ${count(omitted)}, of ${duration(longestOmitted)} or less, only add to the shares.` : "",
    tooDeep ? `${count(tooDeep)} bars are nested too deeply for the page; --format chrome has all.` : "",
    isPartial ? "These are the first ranks and threads; choose others with --ranks." : "",
  ].filter(Boolean);
}

/** @type {(data: RunData, whole: TimeRange) => TimeRange} */
function chosenRange(data, whole) {
  const [from, to] = chosen("range").split("_").map((text) => Math.round(+text * 1e9));
  const stretch = chosenStretch(data);
  if (from < to) return { from, to };
  if (!stretch || typeof data.axis === "string") return whole;
  return { from: 1e9 * data.axis.edges[stretch.first], to: 1e9 * data.axis.edges[stretch.end] };
}

/** @type {(timeline: Timeline, names: BarName[], track: PlacedTrack, range: TimeRange) => Node} */
function barTable(timeline, names, track, range) {
  const sums = sumBars(timeline, names, track.rows, range);
  /** @type {Column<(typeof sums)[0]>[]} */
  const columns = [
    { title: "In view", value: (sum) => sum.label },
    { title: track.isSampled ? "Bars" : "Calls", value: (sum) => sum.bars, show: (sum) => (sum.bars ? count(sum.bars) : "--") },
    { title: "Time", value: (sum) => sum.time, show: (sum) => duration(sum.time) },
    { title: "Share", value: (sum) => sum.time, show: (sum) => percent(sum.time, range.to - range.from) },
  ];
  return grid("bars", columns, sums);
}

/** @type {(data: RunData, timeline: Timeline) => HTMLElement} */
function timelineSection(data, timeline) {
  const names = timeline.names.map(({ name, group }) => ({ name, group, label: shortName(name), colour: groupColour(group, name) }));
  const tracks = placeTracks(timeline);
  if (!tracks.length) return section("timeline", "Timeline", [], make("p", "faint", "It holds nothing here."));
  const lastEnd = greatest(tracks.flatMap(({ rows }) => rows.map(({ ends }) => ends[ends.length - 1] ?? 0)));
  // The clocks' error can put a bar behind the run's end. Behind a window's, most bars are missing.
  const whole = { from: timeline.from, to: data.report.run.window ? timeline.to : Math.max(lastEnd, timeline.to) };
  const [status, advice, sums] = [statusLine(), make("p", "faint"), Object.assign(make("div"), { id: "bars" })];
  let range = whole;
  /** @type {TimeRange | null} */
  let marked = null;
  const track = () => tracks[+chosen("track")] ?? tracks[0];
  const labelWidth = () => labelWidthIn(canvas.clientWidth);
  const nsPerPixel = () => (range.to - range.from) / (canvas.clientWidth - labelWidth());
  /** @type {(time: number) => number} */
  const xOf = (time) => labelWidth() + (clamp(time, range.from, range.to) - range.from) / nsPerPixel();
  /** @type {(x: number) => number} */
  const timeAt = (x) => clamp(range.from + (x - labelWidth()) * nsPerPixel(), range.from, range.to);
  /** @type {(range: TimeRange) => string} */
  const rangeText = ({ from, to }) => {
    const decimals = clamp(12 - Math.floor(Math.log10(to - from + 1)), 3, 9);
    return `${(from / 1e9).toFixed(decimals)} s to ${(to / 1e9).toFixed(decimals)} s (${duration(to - from)})`;
  };

  const last = tracks[tracks.length - 1];
  /** @type {Drawing} */
  const { canvas, draw } = drawing(`Timeline. ${TIMELINE_KEYS}`, () => last.top + last.rows.length * BAR_ROW, (context, width) => {
    const left = labelWidth();
    drawTimeAxis(context, left, width, range.from / 1e9, range.to / 1e9);
    if (timeline.usage.length) paintUsage(context, timeline, xOf, left);
    for (const each of tracks) {
      context.fillStyle = themeColour(each === track() ? "accent" : "ink");
      drawLabel(context, each.title, 0, each.top + BAR_HEIGHT / 2, left - 12);
      each.rows.forEach((row, depth) => paintBarRow(context, timeline, names, row, range, { left, top: each.top + depth * BAR_ROW, width: width - left }));
    }
    context.fillStyle = themeColour("veil");
    if (marked) context.fillRect(left, AXIS_HEIGHT, xOf(marked.from) - left, canvas.clientHeight);
    if (marked) context.fillRect(xOf(marked.to), AXIS_HEIGHT, width, canvas.clientHeight);
  });
  const frame = make("div", "scroll", canvas);

  /** @type {(from: number, length: number, burstKind?: string) => void} */
  const show = (from, length, burstKind) => {
    length = clamp(length, SHORTEST_RANGE_NS, whole.to - whole.from);
    from = clamp(from, whole.from, whole.to - length);
    choose({ range: `${(from / 1e9).toFixed(9)}_${((from + length) / 1e9).toFixed(9)}` }, burstKind);
  };
  /** @type {(factor: number, around?: number) => void} */
  const zoom = (factor, around = (range.from + range.to) / 2) => show(around - (around - range.from) * factor, (range.to - range.from) * factor, "zoom");
  /** @type {(time: number) => void} */
  const pan = (time) => show(range.from + time, range.to - range.from, "pan");
  /** @type {(index: number) => void} */
  const chooseTrack = (index) => {
    choose({ track: String(clamp(index, 0, tracks.length - 1)) }, "track");
    frame.scrollTop = clamp(frame.scrollTop, track().top + BAR_ROW - frame.clientHeight, track() === tracks[0] ? 0 : track().top);
  };
  /** @type {(y: number) => number} */
  const trackAt = (y) => tracks.filter(({ top }) => top <= y).length - 1;
  const reset = () => choose({ range: "" });

  let panned = 0;
  onDrag(canvas, (from, to, { shiftKey }) => {
    if (shiftKey) pan((from + panned - to) * nsPerPixel());
    panned = to - from;
    marked = shiftKey ? null : { from: timeAt(Math.min(from, to)), to: timeAt(Math.max(from, to)) };
    status.textContent = rangeText(marked ?? range);
    if (marked) draw();
  }, (from, to, { offsetY, type }) => {
    const wanted = from !== to && marked;
    [marked, panned] = [null, 0];
    if (wanted) show(wanted.from, wanted.to - wanted.from);
    else if (from === to && type === "pointerup") chooseTrack(trackAt(offsetY));
    status.textContent = rangeText(range);
    draw();
  });
  canvas.addEventListener("wheel", (event) => {
    // Otherwise the page could not be scrolled past it.
    if (document.activeElement !== canvas && !event.ctrlKey) return;
    event.preventDefault();
    if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) pan(event.deltaX * nsPerPixel());
    else zoom(2 ** clamp(event.deltaY / 200, -1, 1), timeAt(event.offsetX));
  }, { passive: false });
  onKeys(canvas, {
    "+": () => zoom(0.5), "=": () => zoom(0.5), "-": () => zoom(2), Escape: reset,
    ArrowLeft: () => pan((range.from - range.to) / 4),
    ArrowRight: () => pan((range.to - range.from) / 4),
    ArrowUp: () => chooseTrack(tracks.indexOf(track()) - 1),
    ArrowDown: () => chooseTrack(tracks.indexOf(track()) + 1),
  });
  addTip(canvas, (x, y) => {
    const under = tracks[trackAt(y)];
    const row = x >= labelWidth() && under?.rows[Math.floor((y - under.top) / BAR_ROW)];
    if (!row) return undefined;
    const near = { from: timeAt(x - THINNEST_BAR), to: timeAt(x + THINNEST_BAR) };
    /** @type {string[]} */
    const bars = [];
    eachBar(row, near, (index) => bars.push(`${names[row.names[index]].name}\n${duration(row.ends[index] - row.begins[index])}, from ${(row.begins[index] / 1e9).toFixed(6)} s`));
    if (bars.length && bars.length <= 2) return bars.join("\n");
    return sumBars(timeline, names, [row], near).slice(0, 6).map(({ label, time }) => `${label}: ${percent(time, near.to - near.from)}`).join("\n");
  });

  watch(["range", "from", "to", "track"], () => {
    range = chosenRange(data, whole);
    status.textContent = rangeText(range);
    const stretch = `${Math.floor(range.from / 1e6) / 1e3}-${Math.ceil(range.to / 1e6) / 1e3}`;
    if (timeline.longestOmitted >= 0) advice.replaceChildren("For more of this range, make a page with ", make("code", "", `--window ${stretch}`), " and with fewer ", make("code", "", "--ranks"), ".");
    refill(sums, barTable(timeline, names, track(), range));
    draw();
  });
  const controls = [status, button("Zoom in", () => zoom(0.5)), button("Zoom out", () => zoom(2)), button("Step back", () => history.state && history.back()), button("Reset zoom", reset)];
  const trackChooser = chooser("Track", "track", tracks.map(({ title }, index) => [String(index), title]));
  const notes = timelineNotes(timeline, tracks).map((note) => make("p", "faint", note));
  return section("timeline", "Timeline", controls, frame, make("p", "keys", TIMELINE_KEYS), ...notes, advice, trackChooser, sums);
}
