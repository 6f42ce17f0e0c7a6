// One row of the timeline: its bars within a range of time, drawn and summed.

const BAR_HEIGHT = 16;
// Under the bars, a mark for each place with bars that are too thin to see.
const TICK_HEIGHT = 3;
const BAR_ROW = BAR_HEIGHT + TICK_HEIGHT + 1;
const THINNEST_BAR = 2;
const WHOLE_BIN = 10000;

/**
 * @typedef {{ from: number, to: number }} TimeRange
 * @typedef {{ begins: Float64Array, ends: Float64Array, names: Uint32Array, omitted: TimelineRow["omitted"] }} BarRow
 * @typedef {{ label: string, name: string, group: string, colour: string }} BarName
 */

/** @type {(row: TimelineRow) => BarRow} */
function unpackRow({ bars, omitted }) {
  const size = bars.length / 3;
  const row = { begins: new Float64Array(size), ends: new Float64Array(size), names: new Uint32Array(size), omitted };
  for (let index = 0, time = 0; index < size; index++) {
    row.begins[index] = time += bars[3 * index];
    row.ends[index] = time += bars[3 * index + 1];
    row.names[index] = bars[3 * index + 2];
  }
  return row;
}

/**
 * Visits those that touch the range, each cut to it.
 * @type {(row: BarRow, range: TimeRange, visit: (index: number, begin: number, end: number) => void) => void}
 */
function eachBar({ begins, ends }, { from, to }, visit) {
  let [low, high] = [0, ends.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (ends[middle] < from) low = middle + 1;
    else high = middle;
  }
  for (let index = low; index < begins.length && begins[index] <= to; index++) visit(index, Math.max(begins[index], from), Math.min(ends[index], to));
}

/**
 * The same for the bins of the bars that the page left out.
 * @type {(timeline: Timeline, row: BarRow, range: TimeRange, visit: (group: string, begin: number, end: number, share: number) => void) => void}
 */
function eachOmittedBin(timeline, { omitted }, { from, to }, visit) {
  for (const { group, shares } of omitted)
    shares.forEach((share, bin) => {
      const length = (timeline.to - timeline.from) / shares.length;
      const [begin, end] = [Math.max(timeline.from + bin * length, from), Math.min(timeline.from + (bin + 1) * length, to)];
      if (share && begin < end) visit(group, begin, end, share / WHOLE_BIN);
    });
}

/**
 * Thin bars fill their column of pixels only as high as their share of it, so paint stays true to time.
 * @type {(context: CanvasRenderingContext2D, timeline: Timeline, names: BarName[], row: BarRow, range: TimeRange, box: { left: number, top: number, width: number }) => void}
 */
function paintBarRow(context, timeline, names, row, range, { left, top, width }) {
  const scale = width / (range.to - range.from);
  /** @type {Map<string, Float32Array>} */
  const shares = new Map();
  const hasThin = new Uint8Array(width);
  /** @type {(group: string, begin: number, end: number, share: number) => void} */
  const addShare = (group, begin, end, share) => {
    const columns = shares.get(group) ?? new Float32Array(width);
    const [from, to] = [(begin - range.from) * scale, (end - range.from) * scale];
    shares.set(group, columns);
    for (let x = Math.floor(from); x < Math.min(to, width); x++) columns[x] += share * (Math.min(to, x + 1) - Math.max(from, x));
  };
  eachOmittedBin(timeline, row, range, addShare);
  eachBar(row, range, (index, begin, end) => {
    const { group, colour, label } = names[row.names[index]];
    const [x, length] = [(begin - range.from) * scale, (end - begin) * scale];
    if (length < THINNEST_BAR) {
      hasThin[Math.min(Math.floor(x), width - 1)] = 1;
      return addShare(group, begin, end, 1);
    }
    context.fillStyle = colour;
    context.fillRect(left + x, top, length - (length > 12 ? 0.5 : 0), BAR_HEIGHT);
    context.fillStyle = BOX_INK;
    drawLabel(context, label, left + x + 4, top + BAR_HEIGHT / 2, length - 7);
  });
  const filled = new Float32Array(width);
  // Behind the wide bars, since a bin does not say where in it the omitted ones were.
  context.globalCompositeOperation = "destination-over";
  for (const [group, columns] of shares) {
    context.fillStyle = groupColour(group);
    columns.forEach((share, x) => share && context.fillRect(left + x, top + BAR_HEIGHT * (1 - (filled[x] += share)), 1, BAR_HEIGHT * share));
  }
  context.globalCompositeOperation = "source-over";
  context.fillStyle = themeColour("faint");
  hasThin.forEach((has, x) => has && context.fillRect(left + x, top + BAR_HEIGHT + 1, 1, TICK_HEIGHT - 1));
}

/**
 * The largest first. Time is with all that is nested, and a bar inside one of its own name counts again.
 * @type {(timeline: Timeline, names: BarName[], rows: BarRow[], range: TimeRange) => { label: string, bars: number, time: number }[]}
 */
function sumBars(timeline, names, rows, range) {
  /** @type {Map<string, { label: string, bars: number, time: number }>} */
  const sums = new Map();
  /** @type {(label: string, bars: number, time: number) => void} */
  const add = (label, bars, time) => {
    const sum = sums.get(label) ?? { label, bars: 0, time: 0 };
    sum.bars += bars;
    sum.time += time;
    sums.set(label, sum);
  };
  for (const row of rows) {
    eachBar(row, range, (index, begin, end) => add(names[row.names[index]].label, 1, end - begin));
    eachOmittedBin(timeline, row, range, (group, begin, end, share) => add(`[${group}, too brief for the page]`, 0, share * (end - begin)));
  }
  return [...sums.values()].sort((a, b) => b.time - a.time);
}
