// Ranks by function, in the chosen measure.

const HEAT_ROW = 22;

/** @param {RunData} data */
function heatSection(data) {
  const { numbers, hosts, hostNames, perColumn } = data.ranks;
  const columns = Math.ceil(numbers.length / perColumn);
  const [key, scope] = [make("span", "faint"), make("p", "scope faint")];
  /** @type {HeatRow[]} */
  let rows = [];
  let format = seconds;
  let fullScale = 1;
  /** @type {(column: number) => number} */
  const xOf = (column) => {
    const [width, left] = [map.canvas.clientWidth, labelWidthIn(map.canvas.clientWidth)];
    return Math.round(left + (column * (width - left)) / columns);
  };

  const map = drawing("Ranks by function. Arrow keys move, and Enter chooses the function.", () => HEAT_ROW * (rows.length + 1), (context, width) => {
    const step = (width - xOf(0)) / columns;
    const edges = Array.from({ length: columns + 1 }, (_, column) => xOf(column));
    rows.forEach(({ mean, amounts }, index) =>
      amounts.forEach((amount, column) => {
        if (amount === null) return;
        context.fillStyle = divergingColour((amount - mean) / fullScale);
        context.fillRect(edges[column], index * HEAT_ROW, Math.max(edges[column + 1] - edges[column] - +(step > 8), 1), HEAT_ROW - 1);
        if (step <= 64) return;
        context.fillStyle = BOX_INK;
        drawLabel(context, format(amount), edges[column] + 6, (index + 0.5) * HEAT_ROW, step - 8);
      }),
    );
    context.fillStyle = themeColour("ink");
    rows.forEach((row, index) => drawLabel(context, nameOf(data, row.function).label, 0, (index + 0.5) * HEAT_ROW, edges[0] - 12));
    context.fillStyle = themeColour("faint");
    for (let column = 0; column < columns && edges[column] < width - 60; column += Math.ceil(110 / step))
      context.fillText(`rank ${numbers[column * perColumn]}`, edges[column] + 2, (rows.length + 0.5) * HEAT_ROW);
    drawCursor(context, edges[cursor.column], cursor.row * HEAT_ROW, step, HEAT_ROW);
  });

  /** @type {(row: number, column: number) => string} */
  const describe = (row, column) => {
    const { function: func, mean, amounts, offsets } = rows[row];
    const [index, amount] = [column * perColumn + offsets[column], amounts[column]];
    const own = amount === null ? "small here, and not kept" : `rank ${numbers[index]} on ${hostNames[hosts[index]]}: ${format(amount)}`;
    return `${nameOf(data, func).label}\n${own}\nmean: ${format(mean)}`;
  };
  /** @type {(row: number) => void} */
  const chooseRow = (row) => void (rows[row] && choose({ function: nameOf(data, rows[row].function).label }));
  const cursor = walkCellsByKey(map, () => ({ rows: rows.length, columns }), describe, chooseRow);
  map.canvas.onclick = ({ offsetY }) => chooseRow(Math.floor(offsetY / HEAT_ROW));
  addTip(map.canvas, (x, y) => {
    const [row, column] = [Math.floor(y / HEAT_ROW), Math.floor((columns * (x - xOf(0))) / (xOf(columns) - xOf(0)))];
    return rows[row] && column >= 0 && column < columns ? describe(row, column) : undefined;
  });
  watch(["measure"], () => {
    const profile = chosenProfile(data);
    [rows, format] = [profile.heat, formatOf(profile.unit)];
    const widest = greatest(rows.map(({ mean, amounts }) => greatest(amounts.map((amount) => Math.abs((amount ?? mean) - mean)))));
    // Noise must not get the strongest colours.
    fullScale = Math.max(widest, sumOf(profile.groups.map(([, series]) => series[0])) / 10);
    key.replaceChildren(swatch(divergingColour(-1)), "less than the mean \u2003", swatch(divergingColour(1)), `more, by ${format(fullScale)}`);
    scope.textContent = `${profile.title}; the whole run${perColumn > 1 ? `. A column shows the most unusual of ${count(perColumn)} ranks` : ""}`;
    cursor.status.textContent = "";
    map.draw();
  });
  return section("heat", "Ranks by function", [key], scope, map.canvas, cursor.status);
}
