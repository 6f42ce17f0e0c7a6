// What a run's page opens on: the facts, the caveats, the summary and the findings.

// The view that shows why each kind of finding was made.
const EVIDENCE = new Map(Object.entries({
  load_balance: ["imbalance", "slow_host"],
  phases: ["moving_imbalance", "slower_steps", "long_start_up", "growing_memory"],
  mpi: ["mpi_wait", "tiny_messages"],
  waits: ["late_partner"],
  io: ["tiny_io"],
  threads: ["idle_threads", "shared_cores", "blas_threads"],
  summary: ["taken_cores"],
  libraries: ["reference_blas"],
  python: ["imports", "gil"],
  loops: ["unoptimised", "narrow_vectors", "scalar_loop"],
  gpu: ["idle_gpu", "tiny_launches", "gpu_copies", "pageable_copies", "shared_gpu"],
  run: ["few_samples"],
}).flatMap(([view, kinds]) => kinds.map((kind) => [kind, view])));

/** @type {(data: RunData) => Node[]} */
function runHeading({ folder, report, tables }) {
  const { run, quality } = report;
  const hosts = run.hosts.length > 1 ? `${count(run.hosts.length)} hosts` : run.hosts[0];
  const date = `${new Date(Math.min(run.start, 1e11) * 1000).toISOString().slice(0, 16).replace("T", " ")} UTC`;
  const facts = [folder, date, hosts, run.cpu, ...Object.entries(run.meta ?? {}).map((pair) => pair.join("="))];
  return [
    make("div", "brand", "prun"),
    make("h1", "", (run.command ?? []).join(" ").slice(0, 300)),
    make("p", "faint", facts.filter(Boolean).join(" \u00b7 ")),
    ...caveatsOf(tables[0]),
    make("div", "tiles",
      tile("wall time", seconds(run.wall_seconds)),
      tile(run.ranks > 1 ? "ranks" : "rank", count(run.ranks)),
      tile(run.busy_threads > 1 ? "busy threads" : "busy thread", count(run.busy_threads)),
      tile("peak memory a rank", `${count(run.peak_memory_bytes.max / 1e6)} MB`),
      tile(`samples, ${(Math.floor(1000 * (quality.stacks_complete ?? 0)) / 10).toFixed(1)}% whole`, count(quality.samples)),
      ...report.events.flatMap((event) => (event.total === null ? [] : [tile(event.name, count(event.total))]))),
  ];
}

/** @type {(data: RunData) => HTMLElement} */
function findingsSection({ report, seeksFindings, tables }) {
  const sentences = report.findings.map(({ kind, text }, number) => {
    const end = text.indexOf(":") + 1;
    const view = [EVIDENCE.get(kind), "profile"].find((name) => tables.some((table) => table.view === name));
    const show = () => {
      choose({ view: view ?? "", finding: String(number), at: "views", measure: "", from: "", to: "", search: "" });
      goTo("views");
    };
    return make("div", "finding", make("p", "", make("b", "", text.slice(0, end)), text.slice(end)), ...(view ? [button("Show the evidence", show)] : []));
  });
  const nothing = seeksFindings ? "No fault that prun looks for costs enough to be named." : "None are sought in a part of a run, or with --no-rollup.";
  return section("findings", "Findings", [], ...(sentences.length ? sentences : [make("p", "", nothing)]));
}

/** @type {(data: RunData) => HTMLElement} */
function overview(data) {
  const summary = data.tables.find((table) => table.view === "summary");
  const sections = summary ? [section("summary", "Summary", [], tableElement({ ...summary, title: null }, "summary"))] : [];
  return make("div", "beside", ...sections, findingsSection(data));
}
