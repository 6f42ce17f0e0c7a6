// The views of the text report, one at a time.

/**
 * Whether a finding's sentence names one of the parts of a row's label, as in "lj.c:12  smooth".
 * @type {(sentence: string) => (row: TableRow) => boolean}
 */
function namedIn(sentence) {
  const words = new Set(sentence.split(/[\s,;()]+/).map((word) => word.replace(/[.:]$/, "")));
  return (row) => row.label.split(/ {2,}| in | via | \(/).some((part) => part && words.has(part));
}

/**
 * The command that gives a view in the chosen measure and stretch, if its tables here are not in those.
 * @type {(data: RunData, view: string, isOfPhase: boolean) => (string | Node)[]}
 */
function viewScope(data, view, isOfPhase) {
  const { metric } = chosenProfile(data);
  const isOwnMeasure = metric === data.measure;
  if (view === "run") return [];
  if (isOwnMeasure && (isOfPhase || !chosenStretch(data))) return isOfPhase ? [`Only phase ${chosenPhase(data)?.name}.`] : [];
  const options = [isOwnMeasure ? "" : `--metric ${metric}`, chosenStretch(data) ? `--window ${+chosen("from")}-${+chosen("to")}` : ""];
  const lacks = [isOwnMeasure ? "" : "measure", isOfPhase || !chosenStretch(data) ? "" : "stretch"].filter(Boolean).join(" and ");
  return [`These tables do not follow the chosen ${lacks}. For that, run `, make("code", "", ["prun-report -O", view, ...options, "DIR"].filter(Boolean).join(" "))];
}

/** @param {RunData} data */
function viewsSection(data) {
  const views = [...new Set(data.tables.map((table) => table.view))];
  const current = () => (views.includes(chosen("view")) ? chosen("view") : views[1] ?? views[0]);
  const tabs = views.map((view) => button(view, () => choose({ view, finding: "" })));
  const [scope, place] = [make("p", "scope"), make("div")];
  watch([...AMOUNT_KEYS, "view", "finding", "search"], () => {
    const view = current();
    const ofPhase = chosenPhase(data)?.tables?.filter((table) => table.view === view) ?? [];
    const tables = ofPhase.length ? ofPhase : data.tables.filter((table) => table.view === view);
    const finding = data.report.findings[parseInt(chosen("finding"))];
    tabs.forEach((tab, index) => tab.setAttribute("aria-pressed", String(views[index] === view)));
    scope.replaceChildren(...viewScope(data, view, ofPhase.length > 0));
    refill(place, ...(finding ? [make("p", "evidence", finding.text)] : []),
      ...tables.map((table, index) => tableElement(table, `${view}-${index}`, searchTest("search"), finding && namedIn(finding.text))));
  });
  return section("views", "Tables", [], make("nav", "tabs", ...tabs), scope, place);
}
