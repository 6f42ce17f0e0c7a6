// Boxes are light in both themes, so one ink serves them all.

const BOX_INK = "#16202e";

/** @type {Map<string, number>} */
const GROUP_HUES = new Map([
  ["USER", 28], ["MPI", 212], ["MPI_SYNC", 245], ["OMP", 150], ["PTHREAD", 175], ["IO", 285],
  ["HEAP", 325], ["MATH", 52], ["BLAS", 85], ["LAPACK", 105], ["FFT", 68], ["STRING", 350], ["PYTHON", 192],
]);

/** @type {(name: string) => string} */
const themeColour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
/** @type {(text: string) => number} */
const hashOf = (text) => [...text].reduce((hash, letter) => (hash * 31 + letter.charCodeAt(0)) >>> 0, 7);

/**
 * A hue for each group, varied a little by name so that neighbours differ.
 * @param {string} group
 */
function groupColour(group, name = "") {
  const vary = name ? (hashOf(name) % 101) / 50 - 1 : 0;
  if (group === "ETC") return `hsl(218 14% ${79 + 4 * vary}%)`;
  return `hsl(${(GROUP_HUES.get(group) ?? hashOf(group) % 360) + 11 * vary} 86% ${71 + 4 * vary}%)`;
}

// A canvas parses each colour that it has not met, which takes longer than painting with it.
const SHADES = 32;
const DIVERGING_COLOURS = Array.from({ length: 2 * SHADES + 1 }, (_, index) => {
  const depth = Math.abs(index - SHADES) / SHADES;
  return `hsl(${index > SHADES ? 4 : 212} ${12 + 72 * depth}% ${91 - 31 * depth ** 2}%)`;
});

/**
 * Blue below 0, pale at 0 and red above, for a value from -1 to 1.
 * @type {(value: number) => string}
 */
const divergingColour = (value) => DIVERGING_COLOURS[SHADES + Math.sign(value || 0) * Math.round(SHADES * Math.sqrt(Math.min(Math.abs(value || 0), 1)))];
