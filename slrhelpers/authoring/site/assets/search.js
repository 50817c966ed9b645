// Searches the index that the page embeds. A section matches if it has every word of the query.
const { document, history } = globalThis;

const MAX_RESULTS = 30, EXCERPT_LENGTH = 220, HEADING_WEIGHT = 10, PHRASE_WEIGHT = 3;
const MIN_STEM_LENGTH = 4;
const SUFFIX = /(?:(?<=(\p{L}))\1)?ing$|(?:ion|e)?s?$|ed$/u;
const STOP_WORDS = new Set(
  "a an are can do does how i is it my of the to what when which why".split(" "),
);
const entries = JSON.parse(document.getElementById("search-index").textContent);
const queryInput = document.getElementById("query");

// Older phones lack RegExp.escape.
const escapePattern = (text) => text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");

/** Return the words of `query`, without the stop words unless it has no others. */
function parseQuery(query) {
  // R² and R^2 both become r2, which is how the index spells the formula.
  const normalized = query.normalize("NFKC").replaceAll("^", "").toLowerCase();
  const words = normalized.split(/[\s,;"“”?]+/).filter(Boolean);
  const keywords = words.filter((word) => !STOP_WORDS.has(word));
  return keywords.length ? keywords : words;
}

/**
 * Match the stem of `word` at the start of a word. A single letter, such as the p of "p value",
 * matches only itself. A hyphen also matches a space or nothing, so "q-q" finds "QQ".
 */
function makePattern(word) {
  const stem = word.replace(SUFFIX, "");
  const prefix = stem.length >= MIN_STEM_LENGTH ? stem : word.replace(/(?<=.{3})s$/, "");
  const pattern = escapePattern(prefix).replace(/(?<=.)-(?=.)/g, "[\\s_\\-]?");
  return `(?<![\\p{L}\\d])${pattern}${word.length === 1 ? "(?![\\p{L}\\d])" : ""}`;
}

const countMatches = (text, pattern) => text.match(new RegExp(pattern, "giu"))?.length ?? 0;

function scoreEntry({ heading, text, url }, patterns) {
  const phrase = patterns.join("\\S*[\\s_\\-]+");
  const counts = patterns.map((pattern) => countMatches(`${heading} ${text}`, pattern));
  if (counts.includes(0)) return 0;
  const score = Math.min(...counts, 5) + HEADING_WEIGHT * countMatches(heading, phrase) +
    PHRASE_WEIGHT * Math.min(countMatches(text, phrase), 3);
  return url.startsWith("lessons/") ? 2 * score : score;
}

function createElement(tag, ...children) {
  const element = document.createElement(tag);
  element.append(...children);
  return element;
}

function renderResult({ url, page, heading, text }, patterns) {
  const anyWord = new RegExp(`(${patterns.join("|")})`, "iu");
  const start = Math.max(0, text.lastIndexOf(" ", text.search(anyWord) - EXCERPT_LENGTH / 3));
  const pieces = text.slice(start, start + EXCERPT_LENGTH).split(anyWord);
  const excerpt = pieces.map((piece, i) => i % 2 ? createElement("mark", piece) : piece);
  const link = Object.assign(createElement("a", heading), { href: url });
  const paragraph = createElement("p", start ? "…" : "", ...excerpt, "…");
  return createElement("li", link, createElement("small", page), paragraph);
}

function showResults() {
  const words = parseQuery(queryInput.value);
  const patterns = words.map(makePattern);
  const matches = (words.length ? entries : [])
    .map((entry) => ({ entry, score: scoreEntry(entry, patterns) }))
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score);
  const shown = matches.slice(0, MAX_RESULTS);
  document.getElementById("results").replaceChildren(
    ...shown.map(({ entry }) => renderResult(entry, patterns)),
  );
  let summary = `${matches.length} ${matches.length === 1 ? "section" : "sections"} found.`;
  if (shown.length < matches.length) summary += ` These are the first ${shown.length}.`;
  if (!matches.length) summary = "Nothing found. Try fewer words, or the glossary.";
  document.getElementById("result-count").textContent = words.length ? summary : "";
}

queryInput.addEventListener("input", () => {
  // The query is kept in the URL, so that the Back button returns to the results.
  history.replaceState(null, "", `#${encodeURIComponent(queryInput.value)}`);
  showResults();
});
queryInput.form.addEventListener("submit", (event) => event.preventDefault());
queryInput.value = new URLSearchParams(`q=${location.hash.slice(1)}`).get("q");
showResults();
