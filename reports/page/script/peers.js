// Who sends how much to whom, as a matrix with a row for each sender.

const PEER_MARGIN = 56;
const LARGEST_PEER_CELL = 44;
const LARGEST_PEER_MATRIX = 480;

/** @param {Peers} peers */
function peersSection({ ranks, perBlock, messages, bytes, hasLostPairs }) {
  const blocks = Math.ceil(ranks / perBlock);
  const shown = () => (chosen("peers") ? messages : bytes);
  const cellSize = () => Math.min(LARGEST_PEER_CELL, Math.min(LARGEST_PEER_MATRIX, matrix.canvas.clientWidth - PEER_MARGIN) / blocks);
  /** @type {(block: number) => string} */
  const ranksOf = (block) => (perBlock > 1 ? `ranks ${block * perBlock} to ${Math.min((block + 1) * perBlock, ranks) - 1}` : `rank ${block}`);
  /** @type {(row: number, column: number) => string} */
  const describe = (row, column) =>
    `from ${ranksOf(row)}\nto ${ranksOf(column)}\n${count(bytes[row * blocks + column])} B in ${count(messages[row * blocks + column])} messages`;

  /** @type {Drawing} */
  const matrix = drawing("Messages between ranks. Arrow keys move.", () => AXIS_HEIGHT + Math.ceil(blocks * cellSize()), (context) => {
    const [size, most, none] = [cellSize(), greatest(shown()), themeColour("page")];
    shown().forEach((amount, cell) => {
      context.fillStyle = amount ? `hsl(212 84% ${86 - (46 * amount) / most}%)` : none;
      context.fillRect(PEER_MARGIN + (cell % blocks) * size, AXIS_HEIGHT + Math.floor(cell / blocks) * size, size - 1, size - 1);
    });
    context.fillStyle = themeColour("faint");
    for (let block = 0; block < blocks; block += Math.ceil(LARGEST_PEER_CELL / size)) {
      context.fillText(String(block * perBlock), PEER_MARGIN + block * size + 2, AXIS_HEIGHT / 2);
      context.fillText(String(block * perBlock), 0, AXIS_HEIGHT + Math.max((block + 0.5) * size, 6));
    }
    drawCursor(context, PEER_MARGIN + cursor.column * size, AXIS_HEIGHT + cursor.row * size, size, size);
  });
  const cursor = walkCellsByKey(matrix, () => ({ rows: blocks, columns: blocks }), describe);
  addTip(matrix.canvas, (x, y) => {
    const [row, column] = [Math.floor((y - AXIS_HEIGHT) / cellSize()), Math.floor((x - PEER_MARGIN) / cellSize())];
    return Math.min(row, column) >= 0 && Math.max(row, column) < blocks ? describe(row, column) : undefined;
  });
  watch(["peers"], matrix.draw);
  const scope = `A row sends to the columns, and darker is more; the whole run, without collectives${hasLostPairs ? " and without the smallest pairs" : ""}`;
  const amount = chooser("Colour by", "peers", [["bytes", "Bytes"], ["messages", "Messages"]]);
  return section("peers", "Who talks to whom", [amount], make("p", "scope faint", scope), matrix.canvas, cursor.status);
}
