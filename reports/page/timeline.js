// The timeline. Dragging across it zooms in.

const BAR_ROW = 17;
const TRACK_GAP = 8;
const USAGE_HEIGHT = 34;
const AXIS_HEIGHT = 22;

/** @type {(timeline: Timeline) => HTMLElement} */
function timelineSection(timeline) {
  const colours = timeline.names.map(({ name, group }) => groupColour(group, name));
  const labels = timeline.names.map(({ name }) => shortName(name));
  const usage = timeline.usage.length ? [{ title: "CPU use", unit: "cores", field: 1, scale: 1 }, { title: "Memory", unit: "MB", field: 2, scale: 1e-6 }] : [];
  let height = AXIS_HEIGHT + usage.length * (USAGE_HEIGHT + TRACK_GAP);
  const tracks = timeline.tracks.filter((track) => track.bars.length).map((track) => {
    const top = height;
    height += BAR_ROW * (greatest(track.bars.filter((_, index) => index % 4 === 2)) + 1) + TRACK_GAP;
    return { ...track, top };
  });
  let [from, to] = [0, timeline.end];
  /** @type {(time: number) => number} */
  const xOf = (time) => LABEL_WIDTH + Math.min(Math.max((time - from) / (to - from), 0), 1) * (canvas.clientWidth - LABEL_WIDTH);
  /** @type {(x: number) => number} */
  const timeAt = (x) => from + (Math.max(x - LABEL_WIDTH, 0) / (canvas.clientWidth - LABEL_WIDTH)) * (to - from);

  /** @type {(context: CanvasRenderingContext2D) => void} */
  const paintAxis = (context) => {
    const power = 10 ** Math.floor(Math.log10((to - from) / 5));
    const step = power * ((to - from) / power > 25 ? 5 : (to - from) / power > 10 ? 2 : 1);
    context.fillStyle = themeColour("faint");
    for (let time = Math.ceil(from / step) * step; time < to; time += step) {
      context.fillRect(xOf(time), 2, 1, AXIS_HEIGHT - 6);
      context.fillText(`${+(time / 1e6).toPrecision(7)} s`, xOf(time) + 4, AXIS_HEIGHT / 2 - 2);
    }
  };
  /** @type {(context: CanvasRenderingContext2D) => void} */
  const paintUsage = (context) =>
    usage.forEach(({ title, unit, field, scale }, index) => {
      const bottom = AXIS_HEIGHT + index * (USAGE_HEIGHT + TRACK_GAP) + USAGE_HEIGHT;
      const most = greatest(timeline.usage.map((meter) => meter[field])) || 1;
      context.fillStyle = themeColour("ink");
      const label = `rank ${timeline.tracks[0].rank} ${title}, up to ${+(most * scale).toPrecision(3)} ${unit}`;
      drawLabel(context, label, 0, bottom - USAGE_HEIGHT / 2, LABEL_WIDTH - 12);
      context.fillStyle = groupColour(index ? "HEAP" : "OMP");
      timeline.usage.forEach((meter, at) => {
        const left = Math.round(xOf(at ? timeline.usage[at - 1][0] : 0));
        context.fillRect(left, bottom, Math.round(xOf(meter[0])) - left, (-USAGE_HEIGHT * meter[field]) / most);
      });
    });

  const { canvas, draw } = drawing(
    () => height,
    (context) => {
      paintAxis(context);
      paintUsage(context);
      for (const { rank, title, bars, top } of tracks) {
        context.fillStyle = themeColour("ink");
        drawLabel(context, `rank ${rank} ${title}`, 0, top + BAR_ROW / 2, LABEL_WIDTH - 12);
        for (let at = 0; at < bars.length; at += 4) {
          if (bars[at + 1] < from || bars[at] > to) continue;
          const [left, y] = [xOf(bars[at]), top + bars[at + 2] * BAR_ROW];
          const length = xOf(bars[at + 1]) - left;
          context.fillStyle = colours[bars[at + 3]];
          context.fillRect(left, y, Math.max(length - +(length > 4), 0.4), BAR_ROW - 1);
          context.fillStyle = BOX_INK;
          drawLabel(context, labels[bars[at + 3]], left + 4, y + BAR_ROW / 2, length - 7);
        }
      }
    },
  );

  const status = make("span", "faint", "Drag to zoom");
  /** @type {(first: number, last: number) => void} */
  const show = (first, last) => {
    [from, to] = [first, Math.max(last, first + 10)];
    status.textContent = `${seconds(from / 1e6)} to ${seconds(to / 1e6)}`;
    draw();
  };
  let dragStart = 0;
  canvas.style.cursor = "col-resize";
  canvas.onmousedown = (event) => (dragStart = event.offsetX);
  canvas.onmouseup = ({ offsetX }) => {
    if (Math.abs(offsetX - dragStart) > 4) show(timeAt(Math.min(dragStart, offsetX)), timeAt(Math.max(dragStart, offsetX)));
  };
  addTip(canvas, (x, y) => {
    const track = tracks.filter(({ top }) => top <= y).pop();
    const bars = track && x >= LABEL_WIDTH ? track.bars : [];
    const depth = Math.floor((y - (track?.top ?? 0)) / BAR_ROW);
    for (let at = 0; at < bars.length; at += 4)
      if (bars[at + 2] === depth && bars[at] <= timeAt(x + 1) && timeAt(x - 1) <= bars[at + 1])
        return `${timeline.names[bars[at + 3]].name}\n${(bars[at + 1] - bars[at]) / 1e3} ms, from ${seconds(bars[at] / 1e6)}`;
    return undefined;
  });
  const scope = timeline.isPartial ? "The first ranks and threads; choose others with --ranks. " : "";
  const remark = `${scope}Of very short bars only some are drawn; --format chrome has all. Note that ${timeline.accuracy}.`;
  return section("timeline", "Timeline", [status, button("Reset zoom", () => show(0, timeline.end))], make("div", "scroll", canvas), make("p", "faint", remark));
}
