// The start of it all.

/** @type {RunData | { comparison: Comparison }} */
const pageData = JSON.parse(document.getElementById("data")?.textContent ?? "");
document.querySelector("main")?.append(...("comparison" in pageData ? comparisonPage(pageData.comparison) : runPage(pageData)), tip);
// This comes after the drawings have taken their heights.
addEventListener("DOMContentLoaded", () => chosen("at") && goTo(chosen("at")));
