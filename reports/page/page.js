// The page of one run, and the start of it all.

/** @type {Clock[]} */
const CLOCKS = ["wall", "cpu"];

/** @type {(profile: Profile) => Node[]} */
function groupShares(profile) {
  /** @type {Map<string, number>} */
  const sums = new Map();
  for (const row of profile.functions) sums.set(row.group, (sums.get(row.group) ?? 0) + row.charged.mean);
  const whole = [...sums.values()].reduce((a, b) => a + b, 0);
  const groups = [...sums].filter(([, time]) => time >= whole / 1000).sort((a, b) => b[1] - a[1]);
  const pieces = groups.map(([group, time]) => {
    const piece = make("div");
    piece.style.cssText = `flex: ${(100 * time) / whole}; background: ${groupColour(group)}`;
    return piece;
  });
  const keys = groups.map(([group, time]) => make("span", "", swatch(groupColour(group)), `${group} ${percent(time, whole)}`));
  return [make("div", "shares", ...pieces), make("div", "legend", ...keys)];
}

/** @type {(data: RunData) => Node[]} */
function runSummary({ folder, report, profiles }) {
  const { run, quality } = report;
  const hosts = run.hosts.length > 1 ? `${count(run.hosts.length)} hosts` : run.hosts[0];
  const date = `${new Date(Math.min(run.start, 1e11) * 1000).toISOString().slice(0, 16).replace("T", " ")} UTC`;
  const facts = [folder, date, hosts, run.cpu, ...Object.entries(run.meta ?? {}).map((pair) => pair.join("="))];
  return [
    make("div", "brand", "prun"),
    make("h1", "", (run.command ?? []).join(" ").slice(0, 300)),
    make("p", "faint", facts.filter(Boolean).join(" \u00b7 ")),
    make("div", "tiles",
      tile("wall time", seconds(run.wall_seconds)),
      tile(run.ranks > 1 ? "ranks" : "rank", count(run.ranks)),
      tile(run.busy_threads > 1 ? "busy threads" : "busy thread", count(run.busy_threads)),
      tile("peak memory a rank", `${count(run.peak_memory_bytes.max / 1e6)} MB`),
      tile(`samples, ${(Math.floor(1000 * (quality.stacks_complete ?? 0)) / 10).toFixed(1)}% whole`, count(quality.samples)),
      ...report.events.flatMap((event) => (event.total === null ? [] : [tile(event.name, count(event.total))]))),
    ...groupShares(profiles[0]),
  ];
}

/** @type {(report: Report) => HTMLElement} */
function findingsSection({ run, findings }) {
  const sentences = findings.map(({ text }) => {
    const end = text.indexOf(":") + 1;
    return make("p", "finding", make("b", "", text.slice(0, end)), text.slice(end));
  });
  const nothing = make("p", "", run.filter ? `None are sought in a part of a run. Only: ${run.filter}.` : "No imbalance, wait or idle thread stands out.");
  return section("findings", "Findings", [], ...(sentences.length ? sentences : [nothing]));
}

/** @type {(data: RunData, profile: Profile, clock: Clock, place: HTMLElement) => void} */
function showProfile(data, profile, clock, place) {
  const choices = data.profiles.flatMap((each, index) => CLOCKS.map((on) => ({ profile: each, clock: on, value: index ? `metric-${on}` : on })));
  const select = make("select", "", ...choices.map((choice) => new Option(choice.profile[choice.clock].title, choice.value)));
  select.selectedIndex = choices.findIndex((choice) => choice.profile === profile && choice.clock === clock);
  select.ariaLabel = "What is measured";
  select.onchange = () => showProfile(data, choices[select.selectedIndex].profile, choices[select.selectedIndex].clock, place);
  const { ranks } = data.report.run;
  const amount = amountsIn(profile.unit);
  const boxes = profile.calltree.map((node) => {
    const { self, total } = timesOn(node, clock);
    const spread = ranks > 1 ? `\nfrom ${amount(total.min)} on rank ${total.min_rank} to ${amount(total.max)} on rank ${total.max_rank}` : "";
    const { id, parent, name, label } = node;
    return { id, parent, name, label, seconds: total.mean, colour: groupColour(node.group, name), tip: `its own: ${amount(self.mean)}${spread}` };
  });
  const functions = functionsSection(profile, clock, ranks);
  place.replaceChildren(flameSection(boxes, [select], functions.choose, amount), functions.element);
}

/** @type {(sections: HTMLElement[]) => HTMLElement} */
function contents(sections) {
  const links = sections.map((place) => button(place.querySelector("h2")?.textContent ?? "", () => place.scrollIntoView()));
  return make("nav", "", ...links);
}

/** @type {(data: RunData) => Node[]} */
function runPage(data) {
  const { report } = data;
  const profile = make("div");
  document.title = `${data.folder} - prun`;
  showProfile(data, data.profiles[data.profiles.length - 1], data.clock, profile);
  const isSummary = (/** @type {Table} */ table) => table.title === "Summary";
  const [header, ...tables] = tableSections(data.tables.filter((table) => !isSummary(table)));
  const sections = [
    ...tableSections(data.tables.filter(isSummary).slice(0, 1)),
    findingsSection(report),
    header,
    profile,
    ...(report.regions.length ? [regionsSection(report)] : []),
    ...(report.run.ranks > 1 ? [heatSection(data.heat, report.run.wall_seconds)] : []),
    ...(data.timeline ? [timelineSection(data.timeline)] : []),
    ...tables,
  ];
  return [...runSummary(data), contents(sections), ...sections];
}

/** @type {RunData | { comparison: Comparison }} */
const pageData = JSON.parse(document.getElementById("data")?.textContent ?? "");
document.querySelector("main")?.append(...("comparison" in pageData ? comparisonPage(pageData.comparison) : runPage(pageData)), tip);
