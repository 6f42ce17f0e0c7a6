// All that a reader has chosen is in the URL. So a copy of it opens the same view, and Back undoes a step.

// Changes of one kind that follow each other so closely, as in typing, are one step.
const BURST_MS = 1000;
// Browsers refuse a page that rewrites its URL more often.
const URL_PAUSE_MS = 100;

let state = new URLSearchParams(location.hash.slice(1));
/** @type {{ keys: string[], owner: Node | undefined, seen: string, update: () => void }[]} */
let watchers = [];
let burst = { kind: "", time: 0 };
let urlTimer = 0;
let sectionInUse = "";

/** @type {(key: string) => string} */
const chosen = (key) => state.get(key) ?? "";
/** @type {(keys: string[]) => string} */
const snapshotOf = (keys) => JSON.stringify(keys.map(chosen));

/**
 * Calls `update` now, and whenever one of the keys has changed; with an owner, while that is on the page.
 * @param {string[]} keys
 * @param {() => void} update
 * @param {Node} [owner]
 */
function watch(keys, update, owner) {
  watchers.push({ keys, owner, seen: snapshotOf(keys), update });
  update();
}

function notifyWatchers() {
  for (const watcher of [...watchers]) {
    const now = snapshotOf(watcher.keys);
    if (now === watcher.seen || watcher.owner?.isConnected === false) continue;
    watcher.seen = now;
    watcher.update();
  }
  watchers = watchers.filter((watcher) => watcher.owner?.isConnected !== false);
}

function rewriteUrl() {
  if (urlTimer) history.replaceState(true, "", `#${state}`);
  clearTimeout(urlTimer);
  urlTimer = 0;
}

/**
 * An empty value is the default.
 * @param {Record<string, string>} changes
 */
function choose(changes, burstKind = "") {
  if (Object.entries(changes).every(([key, value]) => chosen(key) === value)) return;
  const goesOn = burstKind && burstKind === burst.kind && performance.now() - burst.time < BURST_MS;
  burst = { kind: burstKind, time: performance.now() };
  if (!goesOn) rewriteUrl();
  for (const [key, value] of Object.entries({ at: sectionInUse || chosen("at"), ...changes }))
    if (value) state.set(key, value);
    else state.delete(key);
  if (goesOn) urlTimer ||= setTimeout(rewriteUrl, URL_PAUSE_MS);
  else history.pushState(true, "", `#${state}`);
  notifyWatchers();
}

/** @type {(label: string, key: string, options: [value: string, text: string][], usual?: string) => HTMLSelectElement} */
function chooser(label, key, options, usual = options[0][0]) {
  const select = make("select", "", ...options.map(([value, text]) => new Option(text, value)));
  select.setAttribute("aria-label", label);
  select.name = key;
  select.onchange = () => choose({ [key]: select.value === usual ? "" : select.value });
  watch([key], () => (select.value = options.some(([value]) => value === chosen(key)) ? chosen(key) : usual));
  return select;
}

/** @type {(hint: string, key: string) => HTMLInputElement} */
function searchBox(hint, key) {
  const input = Object.assign(make("input"), { type: "search", placeholder: hint, name: key });
  input.setAttribute("aria-label", hint);
  input.oninput = () => choose({ [key]: input.value }, key);
  watch([key], () => input.value === chosen(key) || (input.value = chosen(key)));
  return input;
}

/**
 * Whether a label has what was typed into a search box.
 * @type {(key: string) => (label: string) => boolean}
 */
function searchTest(key) {
  const wanted = chosen(key).trim().toLowerCase();
  return (label) => label.toLowerCase().includes(wanted);
}

addEventListener("popstate", () => {
  clearTimeout(urlTimer);
  urlTimer = 0;
  burst.kind = "";
  state = new URLSearchParams(location.hash.slice(1));
  notifyWatchers();
});

for (const type of ["pointerdown", "keydown"])
  addEventListener(type, ({ target }) => (sectionInUse = (target instanceof Element && target.closest("section")?.id) || ""), true);
