// The page of one run.

/** @type {(data: RunData, sections: HTMLElement[]) => HTMLElement} */
function choiceBar(data, sections) {
  const links = sections.map((place) => button(place.querySelector("h2")?.textContent ?? "", () => goTo(place.id)));
  return make("div", "toolbar",
    chooser("What is measured", "measure", data.profiles.map(({ metric, title }) => [metric, title]), data.measure),
    ...(typeof data.axis === "string" ? [] : [stretchChooser(data, data.axis)]),
    searchBox("Search", "search"),
    make("nav", "", ...links));
}

/** @type {(data: RunData) => Node[]} */
function runPage(data) {
  document.title = `${data.folder} - prun`;
  const byRank = [...(data.report.run.ranks > 1 ? [heatSection(data)] : []), ...(data.peers ? [peersSection(data.peers)] : [])];
  const above = [stripSection(data), callFlameSection(data), functionsSection(data)];
  const below = [...(data.timeline ? [timelineSection(data, data.timeline)] : []), viewsSection(data)];
  return [...runHeading(data), overview(data), choiceBar(data, [...above, ...byRank, ...below]), ...above, make("div", "beside", ...byRank), ...below];
}
