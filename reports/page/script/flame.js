// A flame graph with its root at the top. Choosing a box zooms to it; a search greys all that does not match.

const FLAME_ROW = 21;
const DEEPEST_FLAME = 400;
const FLAME_KEYS = "Arrow keys move, Enter zooms in and Escape out.";

/** @typedef {{ box: FlameBox, above: PlacedBox | null, depth: number, left: number, width: number }} PlacedBox */

/** @type {(boxes: FlameBox[]) => FlameBox} */
function rootBox(boxes) {
  const amount = sumOf(boxes.map((box) => box.amount));
  return { key: "", label: "all", name: "all", amount, colour: groupColour("ETC"), tip: "", children: () => boxes };
}

/**
 * The boxes from the root to the one that is zoomed to, as far as this tree has them.
 * @param {FlameBox} root
 */
function zoomedPath(root) {
  const path = [root];
  for (const key of chosen("zoom").split(".")) {
    const next = path[path.length - 1].children().find((box) => box.key === key);
    if (!next) break;
    path.push(next);
  }
  return path;
}

/**
 * Those that are wide enough to see, row by row and from the left.
 * @type {(path: FlameBox[], width: number) => PlacedBox[]}
 */
function placeBoxes(path, width) {
  const scale = width / path[path.length - 1].amount;
  /** @type {PlacedBox[]} */
  const placed = [];
  for (const box of path) placed.push({ box, above: placed[placed.length - 1] ?? null, depth: placed.length, left: 0, width });
  for (let index = path.length - 1; index < placed.length; index++) {
    const above = placed[index];
    let { left } = above;
    for (const box of above.depth < DEEPEST_FLAME ? above.box.children() : []) {
      if (box.amount * scale < 0.6) break;
      placed.push({ box, above, depth: above.depth + 1, left, width: box.amount * scale });
      left += box.amount * scale;
    }
  }
  return placed;
}

/** @type {(place: PlacedBox) => string} */
const zoomOf = ({ box, above }) => (above?.above ? `${zoomOf(above)}.${box.key}` : box.key);

/**
 * `flameOf` is asked again whenever one of the state's `keys` changes.
 * @type {(keys: string[], flameOf: () => Flame, controls: Node[], remarks: Node[]) => HTMLElement}
 */
function flameSection(keys, flameOf, controls, remarks) {
  const status = statusLine();
  const found = make("span", "found faint");
  let flame = flameOf();
  let path = [flame.root];
  /** @type {PlacedBox[]} */
  let placed = [];
  let cursorBox = flame.root;
  const cursor = () => placed.find(({ box }) => box === cursorBox) ?? placed[path.length - 1];

  const { canvas, draw } = drawing(
    `Flame graph. ${FLAME_KEYS}`,
    (width) => {
      placed = placeBoxes(path, width);
      return FLAME_ROW * (placed[placed.length - 1].depth + 1);
    },
    (context) => {
      const [matches, grey, ink] = [searchTest("search"), themeColour("rule"), themeColour("ink")];
      for (const { box, depth, left, width } of placed) {
        context.fillStyle = matches(box.label) ? box.colour : grey;
        context.fillRect(left, depth * FLAME_ROW, Math.max(width - 1, 0.5), FLAME_ROW - 1);
        context.fillStyle = matches(box.label) ? BOX_INK : ink;
        drawLabel(context, box.label, left + 5, (depth + 0.5) * FLAME_ROW, width - 9);
      }
      drawCursor(context, cursor().left, cursor().depth * FLAME_ROW, cursor().width, FLAME_ROW);
    },
  );
  const frame = make("div", "scroll", canvas);

  /** @type {(box: FlameBox) => string} */
  const describe = (box) => `${flame.format(box.amount)}, ${percent(box.amount, flame.root.amount)}`;
  /** @type {(box: FlameBox) => void} */
  const moveTo = (box) => {
    cursorBox = box;
    status.textContent = [`${box.label}: ${describe(box)}`, box.tip].filter(Boolean).join("; ").replaceAll("\n", "; ");
    draw();
  };
  /** @type {(place: PlacedBox | null | undefined) => void} */
  const walkTo = (place) => {
    if (!place) return;
    moveTo(place.box);
    frame.scrollTop = clamp(frame.scrollTop, (place.depth + 1) * FLAME_ROW - frame.clientHeight, place.depth * FLAME_ROW);
  };
  /** @type {(step: number) => void} */
  const walkAcross = (step) => walkTo([placed[placed.indexOf(cursor()) + step]].find((place) => place?.depth === cursor().depth));
  /** @type {(place: PlacedBox | null | undefined) => void} */
  const zoomTo = (place) => void (place && choose({ zoom: zoomOf(place), ...place.box.choice }));
  /** @type {(x: number, y: number) => PlacedBox | undefined} */
  const placeAt = (x, y) => placed.find(({ depth, left, width }) => depth === Math.floor(y / FLAME_ROW) && left <= x && x < left + width);

  canvas.classList.add("choosable");
  canvas.onclick = (event) => zoomTo(placeAt(event.offsetX, event.offsetY));
  addTip(canvas, (x, y) => {
    const box = placeAt(x, y)?.box;
    return box && `${box.name}\n${describe(box)}\n${box.tip}`;
  });
  onKeys(canvas, {
    ArrowUp: () => walkTo(cursor().above),
    ArrowDown: () => walkTo(placed.filter(({ above }) => above === cursor())[0]),
    ArrowLeft: () => walkAcross(-1),
    ArrowRight: () => walkAcross(1),
    Enter: () => zoomTo(cursor()),
    Escape: () => zoomTo(placed[path.length - 1].above),
  });
  watch(keys, () => (flame = flameOf()));
  watch([...keys, "zoom", "search"], () => {
    path = zoomedPath(flame.root);
    found.textContent = chosen("search").trim() ? `${percent(flame.matched(searchTest("search")), flame.root.amount)} matches` : "";
    moveTo(path[path.length - 1]);
  });
  const reset = button("Reset zoom", () => choose({ zoom: "" }));
  return section("flame", "Flame graph", [found, ...controls, reset], ...remarks, frame, status, make("p", "keys", FLAME_KEYS));
}
