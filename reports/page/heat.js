// Ranks by function. Where ranks outnumber the pixels, a column shows its most unusual rank, so
// that one slow rank among thousands is still seen.

const HEAT_ROW = 22;
const LABEL_WIDTH = 250;

/**
 * Blue below 0, pale at 0 and red above, for a value from -1 to 1.
 * @type {(value: number) => string}
 */
function divergingColour(value) {
  const strength = Math.min(Math.abs(value), 1);
  return `hsl(${value > 0 ? 4 : 212} ${12 + 72 * Math.sqrt(strength)}% ${91 - 31 * strength}%)`;
}

/** @type {(heat: Heat, wall: number) => HTMLElement} */
function heatSection(heat, wall) {
  const means = heat.rows.map((row) => row.seconds.reduce((a, b) => a + b, 0) / heat.ranks.length);
  const widest = greatest(heat.rows.map((row, index) => greatest(row.seconds.map((time) => Math.abs(time - means[index])))));
  const fullScale = Math.max(widest, wall / 10);
  let columns = 1;

  /** @type {(row: number, column: number) => number} */
  const mostUnusual = (row, column) => {
    const { seconds: times } = heat.rows[row];
    let best = Math.floor((column * times.length) / columns);
    for (let at = best + 1; at < Math.floor(((column + 1) * times.length) / columns); at++)
      if (Math.abs(times[at] - means[row]) > Math.abs(times[best] - means[row])) best = at;
    return best;
  };

  const { canvas } = drawing(
    () => HEAT_ROW * (heat.rows.length + 1),
    (context, width) => {
      const room = Math.max(width - LABEL_WIDTH, 2);
      columns = Math.min(heat.ranks.length, Math.floor(room / 2));
      const step = room / columns;
      heat.rows.forEach((row, index) => {
        context.fillStyle = themeColour("ink");
        drawLabel(context, row.label, 0, (index + 0.5) * HEAT_ROW, LABEL_WIDTH - 12);
        for (let column = 0; column < columns; column++) {
          const time = row.seconds[mostUnusual(index, column)];
          const [left, right] = [column, column + 1].map((edge) => Math.round(LABEL_WIDTH + edge * step));
          context.fillStyle = divergingColour((time - means[index]) / fullScale);
          context.fillRect(left, index * HEAT_ROW, right - left - +(step > 8), HEAT_ROW - 1);
          context.fillStyle = BOX_INK;
          if (step > 64 && time) context.fillText(seconds(time), left + 6, (index + 0.5) * HEAT_ROW);
        }
      });
      context.fillStyle = themeColour("faint");
      for (let column = 0; column < columns && column * step < room - 60; column += Math.ceil(110 / step)) {
        const rank = heat.ranks[Math.floor((column * heat.ranks.length) / columns)];
        context.fillText(`rank ${rank}`, LABEL_WIDTH + column * step + 2, (heat.rows.length + 0.5) * HEAT_ROW);
      }
    },
  );
  addTip(canvas, (x, y) => {
    const row = Math.floor(y / HEAT_ROW);
    const column = Math.floor(((x - LABEL_WIDTH) / (canvas.clientWidth - LABEL_WIDTH)) * columns);
    if (row >= heat.rows.length || column < 0 || column >= columns) return undefined;
    const at = mostUnusual(row, column);
    const time = heat.rows[row].seconds[at];
    const place = `rank ${heat.ranks[at]} on ${heat.hostNames[heat.hosts[at]]}`;
    return `${heat.rows[row].label}\n${place}: ${time ? seconds(time) : "next to none"}\nmean: ${seconds(means[row])}`;
  });
  const key = make("span", "faint", swatch(divergingColour(-1)), "less than the mean \u2003", swatch(divergingColour(1)), `more, by ${seconds(fullScale)}`);
  return section("heat", "Ranks by function", [key], canvas);
}
