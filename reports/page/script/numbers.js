// Numbers and names as people read them.

/** @type {Format} */
function seconds(value) {
  const size = Math.abs(value);
  // A small change must not read as none.
  const decimals = size >= 100 ? 1 : size >= 0.01 || !size ? 3 : Math.min(9, 1 - Math.floor(Math.log10(size)));
  return `${value.toFixed(decimals)} s`;
}

/** @type {(nanoseconds: number) => string} */
function duration(nanoseconds) {
  const power = Math.min(3, Math.floor(Math.log10(Math.max(nanoseconds, 1)) / 3));
  return `${+(nanoseconds / 1000 ** power).toPrecision(4)} ${["ns", "\u00b5s", "ms", "s"][power]}`;
}

/** @type {(part: number, whole: number) => string} */
const percent = (part, whole) => `${(whole > 0 ? (100 * part) / whole : 0).toFixed(1)}%`;

const COUNT_FORMAT = new Intl.NumberFormat("en");

/**
 * A mean over ranks can be a fraction.
 * @type {Format}
 */
const count = (value) => (Math.abs(value) < 10 ? String(+value.toPrecision(2)) : COUNT_FORMAT.format(Math.round(value)));
/** @type {(unit: string) => Format} */
const formatOf = (unit) => (unit === "seconds" ? seconds : unit === "bytes" ? (value) => `${count(value)} B` : count);
/** @type {(values: number[]) => number} */
const greatest = (values) => values.reduce((a, b) => Math.max(a, b), 0);
/** @type {(values: number[]) => number} */
const sumOf = (values) => values.reduce((a, b) => a + b, 0);
/** @type {(value: number, least: number, most: number) => number} */
const clamp = (value, least, most) => Math.max(least, Math.min(value, most));
/** @type {(path: string) => string} */
const fileName = (path) => path.slice(path.lastIndexOf("/") + 1);

/**
 * Without a C++ function's parameters and template arguments.
 * @param {string} name
 */
function shortName(name) {
  let depth = 0;
  let brief = "";
  if (name.includes("operator") || name.endsWith("(sync)") || !/\w[<(]/.test(name)) return name;
  for (const character of name.replace("(anonymous namespace)::", "")) {
    if ("<(".includes(character)) depth++;
    if (!depth) brief += character;
    if (">)".includes(character) && depth) depth--;
  }
  return brief.replace(/ const$/, "") || name;
}
