// Shows the questions that the page embeds, compares answers with them, and keeps the progress.
const { document } = globalThis;

const STORAGE_PREFIX = "slr-practice:";
const LEARNED_STREAK = 2;
const QUESTIONS_BEFORE_RETRY = 2; // other questions between a miss and its return
const NUMBER_PATTERN = /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i;

const getById = (id) => document.getElementById(id);
const skills = JSON.parse(getById("practice-data").textContent);
const shownSkills = []; // on this visit, in order
let question; // the variant on show
let isScored; // whether the first try at it has been recorded

// Progress is also kept here, since a private window or an LMS's frame may block the storage.
const progressByName = new Map();

function loadProgress(skill) {
  try {
    const stored = JSON.parse(localStorage.getItem(STORAGE_PREFIX + skill.name));
    if (stored) progressByName.set(skill.name, stored);
  } catch { /* The copy in memory is used. */ }
  return { streak: 0, isMissed: false, viewCount: 0, ...progressByName.get(skill.name) };
}

function updateProgress(skill, changes) {
  const progress = { ...loadProgress(skill), ...changes };
  progressByName.set(skill.name, progress);
  try {
    localStorage.setItem(STORAGE_PREFIX + skill.name, JSON.stringify(progress));
  } catch { /* The copy in memory is used. */ }
}

/** Prefer a miss that is due, then a skill that is not learned, then the least recently shown. */
function chooseNextSkill() {
  const recent = shownSkills.slice(-Math.min(QUESTIONS_BEFORE_RETRY, skills.length - 1));
  const candidates = skills.filter((skill) => skills.length === 1 || !recent.includes(skill));
  const getPriority = (skill) => {
    const { isMissed, streak } = loadProgress(skill);
    if (isMissed) return 0;
    return streak < LEARNED_STREAK ? 1 : 2;
  };
  const getLastShown = (skill) => shownSkills.lastIndexOf(skill);
  const getStreak = (skill) => loadProgress(skill).streak;
  candidates.sort((a, b) =>
    getPriority(a) - getPriority(b) || getLastShown(a) - getLastShown(b) ||
    getStreak(a) - getStreak(b)
  );
  return candidates[0];
}

function showQuestion(skill) {
  const { viewCount, isMissed } = loadProgress(skill);
  updateProgress(skill, { viewCount: viewCount + 1 });
  shownSkills.push(skill);
  question = skill.variants[viewCount % skill.variants.length];
  isScored = false;

  // A skill's description can give the method away, so it shows only in the list of skills.
  getById("skill").textContent = `Question ${shownSkills.length}`;
  getById("reason").textContent = isMissed ? "You missed this kind before" : "";
  getById("prompt").innerHTML = question.prompt;
  getById("options").innerHTML = (question.options ?? []).map(renderOption).join("");
  getById("options").hidden = !question.options;
  getById("number-form").hidden = !question.answer;
  getById("number").value = "";
  getById("feedback").replaceChildren();
  getById("help").replaceChildren();
  getById("next-question").className = "";
  showProgress();
}

function renderOption({ text, feedback, isCorrect }) {
  const explanation = isCorrect ? "" : `${feedback} ${renderSectionLink()}`;
  return `<li><button type="button" data-correct="${isCorrect}">${text}</button>` +
    `<template>${explanation}</template></li>`;
}

function renderSectionLink() {
  const { text, url } = shownSkills.at(-1).section;
  const link = Object.assign(document.createElement("a"), { href: url, textContent: text });
  return `Reread ${link.outerHTML}.`;
}

function showProgress() {
  const learnedCount =
    skills.filter((skill) => loadProgress(skill).streak >= LEARNED_STREAK).length;
  getById("progress-text").textContent = `${learnedCount} of ${skills.length} skills learned`;
  Object.assign(getById("progress"), { value: learnedCount, max: skills.length });
  getById("skills").replaceChildren(...skills.map(renderSkill));
}

function renderSkill(skill) {
  const { streak, isMissed } = loadProgress(skill);
  const button = Object.assign(document.createElement("button"), {
    textContent: skill.description,
  });
  button.addEventListener("click", () => goToQuestion(skill));
  const state = document.createElement("span");
  if (isMissed) state.textContent = "missed";
  else if (streak >= LEARNED_STREAK) state.textContent = "learned";
  else state.textContent = `${streak} of ${LEARNED_STREAK}`;
  const item = document.createElement("li");
  item.append(button, state);
  return item;
}

function goToQuestion(skill) {
  showQuestion(skill);
  getById("skill").focus();
}

/** Only the first try at a variant counts. */
function recordTry(isCorrect) {
  const skill = shownSkills.at(-1);
  if (!isScored) {
    const streak = isCorrect ? loadProgress(skill).streak + 1 : 0;
    updateProgress(skill, { streak, isMissed: !isCorrect });
    isScored = true;
    showProgress();
  }
  if (isCorrect) {
    getById("next-question").className = "primary";
    getById("next-question").focus();
  }
}

/** Return each number that `text` can mean. "1,234" has two readings, and "0,52" has one. */
function parseReadings(text) {
  const compact = text.replace(/[\s'’]/g, "").replace(/[−–]/g, "-");
  const readings = [];
  for (const [decimalMark, separator] of [[".", ","], [",", "."]]) {
    const grouped = new RegExp(
      `^[-+]?[1-9]\\d{0,2}([${separator}]\\d{3})+([${decimalMark}]\\d*)?$`,
    );
    const ungrouped = grouped.test(compact) ? compact.replaceAll(separator, "") : compact;
    const normalized = ungrouped.replace(decimalMark, ".");
    if (!ungrouped.includes(separator) && NUMBER_PATTERN.test(normalized)) {
      readings.push(Number(normalized));
    }
  }
  return readings;
}

function checkNumber(event) {
  event.preventDefault();
  const readings = parseReadings(getById("number").value);
  const isTyped = ({ value, tolerance }) =>
    readings.some((reading) => Math.abs(reading - value) <= tolerance);
  const feedback = getById("feedback");
  feedback.className = "feedback";
  if (!readings.length) {
    feedback.textContent = "Type one number with no units, such as 12.5 or 12,5.";
  } else if (isTyped(question.answer)) {
    feedback.classList.add("correct");
    feedback.innerHTML = "<strong>Right.</strong>";
    recordTry(true);
  } else {
    const isNear = isTyped({ ...question.answer, tolerance: 6 * question.answer.tolerance });
    const advice = isNear
      ? "That is close. Keep all the digits until the end, and give at least three."
      : "Check your arithmetic, or ask for a hint.";
    const explanation = question.mistakes.find(isTyped)?.feedback ?? advice;
    feedback.innerHTML = `<strong>Not quite.</strong> ${explanation} ${renderSectionLink()}`;
    recordTry(false);
  }
}

function showHelp(label, html) {
  getById("help").innerHTML = `<p><strong>${label}.</strong> ${html}</p>`;
}

if ("shuffle" in getById("practice").dataset) {
  const keys = new Map(skills.map((skill) => [skill, Math.random()]));
  skills.sort((a, b) => keys.get(a) - keys.get(b));
}
getById("number-form").addEventListener("submit", checkNumber);
getById("options").addEventListener("answer", ({ detail }) => recordTry(detail.isCorrect));
getById("show-hint").addEventListener("click", () => showHelp("Hint", question.hint));
getById("show-solution").addEventListener("click", () => {
  showHelp("Worked solution", question.solution);
  recordTry(false);
});
getById("fresh-numbers").addEventListener("click", () => goToQuestion(shownSkills.at(-1)));
getById("next-question").addEventListener("click", () => goToQuestion(chooseNextSkill()));
getById("reset").addEventListener("click", () => {
  for (const skill of skills) updateProgress(skill, { streak: 0, isMissed: false });
  showProgress();
});
showQuestion(chooseNextSkill());
