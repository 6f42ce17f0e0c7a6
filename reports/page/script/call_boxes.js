// A run's call tree as the boxes of a flame graph, from the top or from the bottom. Boxes are only made
// once they are wanted, since a tree that is turned over can be very large.

/** @typedef {{ node: PathNode, amount: number }} Share */

/**
 * One box for each function of the shares. `next` gives what lies one row further on.
 * @type {(data: RunData, shares: Share[], next: (share: Share) => Share[], tipOf: (shares: Share[]) => string) => FlameBox[]}
 */
function boxesOfShares(data, shares, next, tipOf) {
  /** @type {Map<number, Share[]>} */
  const byFunction = new Map();
  for (const share of shares) if (share.amount > 0) byFunction.get(share.node.func)?.push(share) ?? byFunction.set(share.node.func, [share]);
  const boxes = [...byFunction].map(([func, own]) => {
    const { label, name = label, group } = nameOf(data, func);
    /** @type {FlameBox[] | undefined} */
    let below;
    const children = () => (below ??= boxesOfShares(data, own.flatMap(next), next, tipOf));
    const amount = sumOf(own.map((share) => share.amount));
    return { key: String(func), label, name, amount, colour: groupColour(group, label), tip: tipOf(own), choice: { function: label }, children };
  });
  return boxes.sort((a, b) => b.amount - a.amount);
}

/** @type {(data: RunData, isFromBottom: boolean) => Flame} */
function callFlame(data, isFromBottom) {
  const { nodes, format } = chosenAmounts(data);
  /** @type {(node: PathNode) => Share} */
  const withAllBelow = (node) => ({ node, amount: node.total });
  const tops = nodes.filter((node) => !node.parent);
  const boxes = isFromBottom
    ? boxesOfShares(data, nodes.map((node) => ({ node, amount: node.own })), ({ node, amount }) => (node.parent ? [{ node: node.parent, amount }] : []), () => "")
    : boxesOfShares(data, tops.map(withAllBelow), ({ node }) => node.children.map(withAllBelow), (shares) => `its own: ${format(sumOf(shares.map(({ node }) => node.own)))}`);
  return {
    root: rootBox(boxes),
    format,
    matched: (test) => {
      const waiting = [...tops];
      let sum = 0;
      for (const node of waiting)
        if (test(nameOf(data, node.func).label)) sum += node.total;
        else waiting.push(...node.children);
      return sum;
    },
  };
}

/** @param {RunData} data */
function callFlameSection(data) {
  const direction = chooser("Direction", "flame", [["top", "From the top"], ["bottom", "From the bottom"]]);
  direction.onchange = () => choose({ flame: direction.selectedIndex ? "bottom" : "", zoom: "" });
  return flameSection([...AMOUNT_KEYS, "flame"], () => callFlame(data, chosen("flame") === "bottom"), [direction], [scopeLine(data)]);
}
