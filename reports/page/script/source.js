// One function's source, with each line's share and the loops that the lines are in.

const LINES_AROUND = 2;

/**
 * The lines with an amount, their neighbours, and the whole of the loops, as far as the page has them.
 * @type {(file: SourceFile, amounts: Map<number, number>, loops: Loop[]) => number[]}
 */
function listedLines(file, amounts, loops) {
  const ranges = [...loops, ...[...amounts.keys()].map((line) => ({ first: line - LINES_AROUND, last: line + LINES_AROUND }))];
  const withText = Object.keys(file.lines).map(Number).filter((line) => ranges.some(({ first, last }) => first <= line && line <= last));
  const lines = withText.length ? withText : [...amounts.keys()];
  return lines.sort((a, b) => a - b);
}

/** @type {(file: SourceFile, func: number, amounts: Map<number, number>, whole: number) => Node[]} */
function sourceListing(file, func, amounts, whole) {
  const loops = file.loops.filter((loop) => loop.function === func).sort((a, b) => a.first - b.first || b.last - a.last);
  /** @type {(first: number, last: number) => Loop[]} */
  const loopsAround = (first, last) => loops.filter((loop) => loop.first <= first && last <= loop.last);
  const deepest = greatest(loops.map((loop) => loopsAround(loop.first, loop.last).length));
  const most = greatest([...amounts.values()]);
  const listing = Object.assign(make("div", "source"), { tabIndex: 0 });
  /** @type {(className: string, share: string, number: string, depth: number, text: string) => HTMLElement} */
  const addRow = (className, share, number, depth, text) =>
    listing.appendChild(make("div", className, make("span", "", share), make("span", "", number), make("i", "", "\u2502".repeat(depth).padEnd(deepest + 1)), text));
  listedLines(file, amounts, loops).forEach((line, index, lines) => {
    const amount = amounts.get(line) ?? 0;
    if (index && line > lines[index - 1] + 1) addRow("faint", "", "\u22ef", 0, "");
    for (const { first, last, text } of loops.filter((loop) => loop.first === line))
      addRow("loop", "", "", loopsAround(first, last).length, `loop, lines ${first} to ${last}${text && ": "}${text}`);
    const row = addRow("", amount ? percent(amount, whole) : "", String(line), loopsAround(line, line).length, file.lines[line] ?? "");
    row.style.background = `hsl(24 95% 58% / ${(0.45 * amount) / most})`;
  });
  const remark = file.isMissing ? " (not at hand)" : file.isNewer ? " (changed since the run)" : "";
  return [Object.assign(make("h3", "", fileName(file.path) + remark), { title: file.path }), listing];
}

/** @type {(data: RunData, func: number) => Node[]} */
function sourceOf(data, func) {
  const { profile, of, whole } = chosenAmounts(data);
  /** @type {Map<number, Map<number, number>>} */
  const byFile = new Map();
  for (const [owner, file, line, series] of profile.lines)
    if (owner === func && file >= 0 && of(series) > 0) byFile.set(file, (byFile.get(file) ?? new Map()).set(line, of(series)));
  return [...byFile].flatMap(([file, amounts]) => sourceListing(data.files[file], func, amounts, whole));
}
