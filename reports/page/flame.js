// The flame graph, with callers above callees. A click zooms; a search dims all that does not match.

const FLAME_ROW = 21;
const DEEPEST_FLAME = 400;

/** @typedef {FlameBox & { start: number, depth: number }} PlacedBox */

/**
 * In order of depth, with the root first.
 * @param {FlameBox[]} boxes
 */
function placeBoxes(boxes) {
  /** @type {Map<number | null, FlameBox[]>} */
  const children = new Map();
  for (const box of boxes.filter((box) => box.seconds > 0).sort((a, b) => b.seconds - a.seconds))
    children.get(box.parent)?.push(box) ?? children.set(box.parent, [box]);
  const total = (children.get(null) ?? []).reduce((sum, box) => sum + box.seconds, 0);
  /** @type {PlacedBox[]} */
  const placed = [{ id: -1, parent: null, name: "all", seconds: total, colour: groupColour("ETC"), tip: "", start: 0, depth: 0 }];
  for (const above of placed) {
    let start = above.start;
    for (const box of children.get(above.depth ? above.id : null) ?? []) {
      placed.push({ ...box, start, depth: above.depth + 1 });
      start += box.seconds;
    }
  }
  return placed;
}

/**
 * @param {FlameBox[]} boxes
 * @param {(string | Node)[]} controls
 * @param {(label: string) => void} [chosen]
 */
function flameSection(boxes, controls, chosen, amount = seconds) {
  /** @type {(box: FlameBox) => string} */
  const labelOf = (box) => box.label ?? shortName(box.name);
  const placed = placeBoxes(boxes);
  const [root] = placed;
  const status = make("span", "faint");
  let focus = root;
  let wanted = "";
  /** @type {(box: PlacedBox) => boolean} */
  const matches = (box) => box.depth > 0 && box.name.toLowerCase().includes(wanted);
  const visible = () =>
    placed.filter((box) => {
      const overlap = Math.min(box.start + box.seconds, focus.start + focus.seconds) - Math.max(box.start, focus.start);
      return overlap > focus.seconds / 1500 && box.depth < DEEPEST_FLAME;
    });
  let shown = visible();

  const { canvas, draw } = drawing(
    () => FLAME_ROW * (greatest(shown.map((box) => box.depth)) + 1),
    (context, width) => {
      for (const box of shown) {
        const left = Math.max(0, ((box.start - focus.start) / focus.seconds) * width);
        const right = Math.min(width, ((box.start + box.seconds - focus.start) / focus.seconds) * width);
        context.globalAlpha = wanted && !matches(box) ? 0.25 : box.depth < focus.depth ? 0.6 : 1;
        context.fillStyle = box.colour;
        context.fillRect(left, box.depth * FLAME_ROW, Math.max(right - left - 1, 0.5), FLAME_ROW - 1);
        context.fillStyle = BOX_INK;
        drawLabel(context, labelOf(box), left + 5, (box.depth + 0.5) * FLAME_ROW, right - left - 9);
      }
    },
  );

  // A match below another is counted once.
  const matchedSeconds = () => {
    let [sum, end] = [0, 0];
    for (const box of placed.filter(matches).sort((a, b) => a.start - b.start)) {
      sum += Math.max(0, box.start + box.seconds - Math.max(end, box.start));
      end = Math.max(end, box.start + box.seconds);
    }
    return sum;
  };
  /** @type {(box: PlacedBox) => void} */
  const zoom = (box) => {
    focus = box;
    shown = visible();
    const zoomed = focus === root ? "" : `${labelOf(focus)}: ${amount(focus.seconds)}`;
    status.textContent = wanted ? `${percent(matchedSeconds(), root.seconds)} matches` : zoomed;
    draw();
  };
  /** @type {(x: number, y: number) => PlacedBox | undefined} */
  const boxAt = (x, y) => {
    const at = focus.start + (x / canvas.clientWidth) * focus.seconds;
    return shown.find((box) => box.depth === Math.floor(y / FLAME_ROW) && box.start <= at && at < box.start + box.seconds);
  };
  canvas.style.cursor = "pointer";
  canvas.onclick = (event) => {
    const box = boxAt(event.offsetX, event.offsetY);
    if (box) zoom(box);
    if (box?.depth) chosen?.(labelOf(box));
  };
  addTip(canvas, (x, y) => {
    const box = boxAt(x, y);
    return box && `${box.name}\n${amount(box.seconds)}, ${percent(box.seconds, root.seconds)}\n${box.tip}`;
  });
  const search = searchBox("Search", (text) => {
    wanted = text;
    zoom(focus);
  });
  return section("flame", "Flame graph", [status, ...controls, search, button("Reset zoom", () => zoom(root))], make("div", "scroll", canvas));
}
