// What all drawings share: their size, their labels, the tip under the pointer, and dragging.

const CANVAS_FONT = "12px system-ui, sans-serif";
const AXIS_HEIGHT = 22;
const LEAST_DRAG = 4;

const tip = Object.assign(make("div"), { id: "tip", hidden: true });

/** @type {(element: HTMLElement, textAt: (x: number, y: number) => string | undefined) => void} */
function addTip(element, textAt) {
  element.addEventListener("mouseleave", () => (tip.hidden = true));
  element.addEventListener("mousemove", (event) => {
    const text = textAt(event.offsetX, event.offsetY);
    tip.hidden = !text;
    tip.textContent = text ?? "";
    tip.style.left = `${Math.max(0, Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 20))}px`;
    tip.style.top = `${Math.min(event.clientY + 18, innerHeight - tip.offsetHeight - 4)}px`;
  });
}

/**
 * A canvas as wide as its place, painted again whenever that or the theme changes. `description` names
 * it and its keys.
 * @type {(description: string, height: (width: number) => number, paint: (context: CanvasRenderingContext2D, width: number) => void) => Drawing}
 */
function drawing(description, height, paint) {
  const canvas = Object.assign(make("canvas"), { tabIndex: 0 });
  let paintedWidth = 0;
  const draw = () => {
    const context = canvas.getContext("2d");
    paintedWidth = canvas.clientWidth;
    if (!context || !paintedWidth) return;
    const pixels = height(paintedWidth);
    canvas.style.height = `${pixels}px`;
    canvas.width = paintedWidth * devicePixelRatio;
    canvas.height = pixels * devicePixelRatio;
    context.scale(devicePixelRatio, devicePixelRatio);
    context.font = CANVAS_FONT;
    context.textBaseline = "middle";
    paint(context, paintedWidth);
  };
  canvas.setAttribute("role", "application");
  canvas.setAttribute("aria-label", description);
  canvas.onfocus = canvas.onblur = draw;
  // Painting changes the height, which an observer must not do itself.
  new ResizeObserver(() => canvas.clientWidth !== paintedWidth && requestAnimationFrame(draw)).observe(canvas);
  addEventListener("DOMContentLoaded", draw);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", draw);
  return { canvas, draw };
}

/** @type {(width: number) => number} */
const labelWidthIn = (width) => Math.round(Math.min(250, 0.35 * width));

/** @type {(context: CanvasRenderingContext2D, text: string, x: number, y: number, room: number) => void} */
function drawLabel(context, text, x, y, room) {
  if (room < 22) return;
  const width = context.measureText(text).width;
  const kept = Math.floor((text.length * room) / width) - 2;
  // The end of a qualified name says more than its start.
  const cut = text.includes("::") ? `\u2026${text.slice(-Math.max(kept, 1))}` : `${text.slice(0, kept)}\u2026`;
  context.fillText(width <= room ? text : cut, x, y, room);
}

/**
 * Marks where the keyboard is, while it is on the canvas.
 * @type {(context: CanvasRenderingContext2D, x: number, y: number, width: number, height: number) => void}
 */
function drawCursor(context, x, y, width, height) {
  if (!context.canvas.matches(":focus-visible")) return;
  context.strokeStyle = themeColour("ink");
  context.lineWidth = 2;
  context.strokeRect(x + 1, y + 1, Math.max(width - 2, 1), height - 2);
}

/**
 * From `from` to `to` seconds.
 * @type {(context: CanvasRenderingContext2D, left: number, right: number, from: number, to: number) => void}
 */
function drawTimeAxis(context, left, right, from, to) {
  const wanted = ((to - from) * 90) / (right - left);
  const power = 10 ** Math.floor(Math.log10(wanted));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= wanted) ?? 10);
  context.fillStyle = themeColour("faint");
  for (let number = Math.ceil(from / step); number * step < to; number++) {
    const x = left + ((right - left) * (number * step - from)) / (to - from);
    const text = `${+(number * step).toFixed(9)} s`;
    context.fillRect(x, 2, 1, AXIS_HEIGHT - 6);
    if (x + 4 + context.measureText(text).width < right) context.fillText(text, x + 4, AXIS_HEIGHT / 2 - 2);
  }
}

/**
 * `moved` follows a drag across, and `ended` gets its last place. For a click, both places are one.
 * @typedef {(from: number, to: number, event: PointerEvent) => void} DragStep
 * @type {(canvas: HTMLElement, moved: DragStep, ended: DragStep) => void}
 */
function onDrag(canvas, moved, ended) {
  let start = NaN;
  let hasMoved = false;
  /** @type {(event: PointerEvent) => number} */
  const xOf = (event) => event.clientX - canvas.getBoundingClientRect().left;
  canvas.classList.add("draggable");
  canvas.onpointerdown = (event) => {
    if (event.button) return;
    [start, hasMoved] = [xOf(event), false];
    canvas.setPointerCapture(event.pointerId);
  };
  canvas.onpointermove = (event) => {
    hasMoved ||= Math.abs(xOf(event) - start) > LEAST_DRAG;
    if (hasMoved) moved(start, xOf(event), event);
  };
  canvas.onpointerup = canvas.onpointercancel = (event) => {
    if (!isNaN(start)) ended(start, hasMoved && event.type === "pointerup" ? xOf(event) : start, event);
    [start, hasMoved] = [NaN, false];
  };
}

/**
 * Has the arrow keys move over the cells of a matrix, and describe each as the pointer's tip does.
 * @param {Drawing} matrix
 * @param {() => { rows: number, columns: number }} size
 * @param {(row: number, column: number) => string} describe
 * @param {(row: number) => void} [entered]
 */
function walkCellsByKey({ canvas, draw }, size, describe, entered) {
  const cursor = { row: 0, column: 0, status: statusLine() };
  /** @type {(down: number, across: number) => () => void} */
  const move = (down, across) => () => {
    if (!size().rows) return;
    cursor.row = clamp(cursor.row + down, 0, size().rows - 1);
    cursor.column = clamp(cursor.column + across, 0, size().columns - 1);
    cursor.status.textContent = describe(cursor.row, cursor.column).replaceAll("\n", "; ");
    draw();
  };
  onKeys(canvas, {
    ArrowUp: move(-1, 0), ArrowDown: move(1, 0), ArrowLeft: move(0, -1), ArrowRight: move(0, 1),
    Home: move(0, -Infinity), End: move(0, Infinity), Enter: () => entered?.(cursor.row),
  });
  return cursor;
}
