const STATUS_LABELS = {
  unmarked: "Not marked yet",
  marked: "Marked",
  edited: "Not recorded until you press Enter",
  deferred: "Left for later",
};
const ACTIONS_BY_KEY = {
  enter: "record",
  escape: "discardDraft",
  arrowleft: "showPrevious",
  arrowright: "showNext",
  c: "focusComment",
  p: "focusPoints",
  u: "undo",
  l: "defer",
  n: "showNextQuestion",
  s: "save",
  q: "openPrompt",
  r: "openComments",
  m: "openMissedList",
  z: "openZoom",
  "?": "openKeys",
};
const ACTIONS_BY_CONTROL_KEY = { s: "save", z: "undo" };
const MAX_HIDDEN_MARGIN_PIXELS = 12; // The blank space below a pane's last line of text.

const getElement = (id) => document.getElementById(id);
const cloneTemplate = (id) => getElement(id).content.cloneNode(true);
const getOpenDialog = () => document.querySelector("dialog[open]");

const page = JSON.parse(getElement("page-data").textContent);
const store = new DurableStore(`slr-marking/${page.id}`);
const session = new MarkingSession(page, await store.load());
const scrollingPanes = [getElement("answer"), getElement("rubric")];
const paneObserver = new ResizeObserver(renderOverflowHints);
let renderedRowIndex = null;

function cloneRow(rowIndex) {
  const row = cloneTemplate(`row-${rowIndex}`);
  for (const link of row.querySelectorAll("a")) link.target = "_blank";
  return row;
}

function loadFigures(row) {
  const figures = [...row.querySelectorAll("figure:has(> [data-image])")];
  for (const figure of figures) {
    const image = figure.querySelector("img");
    image.src = getElement(`image-${image.dataset.image}`).textContent;
  }
  return figures;
}

function renderRow() {
  const row = cloneRow(session.state.rowIndex);
  getElement("answer").replaceChildren(row.querySelector(".row-answer"));
  getElement("answer").scrollTop = 0;
  getElement("values").replaceChildren(...row.querySelectorAll(".row-values:has(li)"));
  getElement("plots").replaceChildren(...loadFigures(row));
  getElement("rubric").replaceChildren(cloneTemplate(`rubric-${session.questionIndex}`));
  getElement("question-select").selectedIndex = session.questionIndex;
  renderedRowIndex = session.state.rowIndex;
  // The content's height changes when its images load, and the pane's when the window is resized.
  paneObserver.disconnect();
  for (const pane of scrollingPanes) {
    paneObserver.observe(pane);
    paneObserver.observe(pane.lastElementChild);
  }
}

function renderOverflowHints() {
  for (const pane of scrollingPanes) {
    const hiddenHeight = pane.scrollHeight - pane.scrollTop - pane.clientHeight;
    pane.classList.toggle("has-more", hiddenHeight > MAX_HIDDEN_MARGIN_PIXELS);
  }
}

function renderDraft() {
  const { draft, question } = session;
  for (const checkbox of getElement("rubric").querySelectorAll("input")) {
    checkbox.checked = draft.missed.includes(Number(checkbox.value));
  }
  for (const name of ["comment", "points"]) {
    if (getElement(name).value !== draft[name]) getElement(name).value = draft[name];
  }
  const points = session.computeDraftPoints();
  getElement("points").ariaInvalid = Number.isNaN(points);
  getElement("score").textContent = `${Number.isNaN(points) ? "?" : points} / ${question.maxPoints}`;
  const status = session.getStatus(session.state.rowIndex);
  getElement("status").dataset.state = status;
  getElement("status").textContent = STATUS_LABELS[status];
}

function renderProgress() {
  const rowIndexes = session.listRowIndexes();
  const position = rowIndexes.indexOf(session.state.rowIndex) + 1;
  getElement("position").textContent = `Answer ${position} of ${rowIndexes.length}`;

  const markedCount = page.rows.filter((_, index) => session.getMark(index)).length;
  const deferredCount = Object.keys(session.state.deferred).length;
  const otherDraftCount = Object.keys(session.state.drafts).filter(
    (index) => Number(index) !== session.state.rowIndex,
  ).length;
  Object.assign(getElement("progress"), { max: page.rows.length, value: markedCount });
  getElement("progress-text").textContent =
    `${markedCount} of ${page.rows.length} marked` +
    (deferredCount ? `, ${deferredCount} for later` : "") +
    (otherDraftCount ? `, ${otherDraftCount} changed but not recorded` : "");

  const unsavedCount = session.countUnsavedMarks();
  getElement("unsaved").classList.toggle("has-unsaved", unsavedCount > 0);
  getElement("unsaved").textContent = unsavedCount
    ? `${unsavedCount} ${unsavedCount === 1 ? "mark" : "marks"} not saved to a file`
    : "Nothing to save";
}

function render() {
  if (renderedRowIndex !== session.state.rowIndex) renderRow();
  renderDraft();
  renderProgress();
}

async function commit() {
  session.state.revision += 1;
  render();
  getElement("storage-warning").hidden = await store.save(session.state);
}

function announce(message) {
  getElement("message").textContent = message;
}

function showRow(rowIndex) {
  getOpenDialog()?.close();
  session.state.rowIndex = Math.min(Math.max(rowIndex, 0), page.rows.length - 1);
  getElement("answer").focus();
}

function showQuestion(questionIndex) {
  const rowIndexes = session.listRowIndexes(questionIndex);
  showRow(rowIndexes.find((index) => session.getStatus(index) !== "marked") ?? rowIndexes[0]);
}

/** Returns a list item that holds `children` and then a button. */
function createChoice(children, buttonChildren, onClick) {
  const button = document.createElement("button");
  button.append(...buttonChildren);
  button.addEventListener("click", () => {
    onClick();
    commit();
  });
  const listItem = document.createElement("li");
  listItem.append(...children, button);
  return listItem;
}

function reuseComment(comment) {
  const existing = session.draft.comment.trim();
  if (!existing.includes(comment)) session.editDraft({ comment: `${existing} ${comment}`.trim() });
  showRow(session.state.rowIndex);
}

function renderMissedList(lineIndex) {
  const radios = getElement("missed-lines").querySelectorAll("input");
  if (!radios[lineIndex]) return;
  radios[lineIndex].checked = true;
  const rowIndexes = session.listRowIndexes();
  const choices = rowIndexes
    .filter((index) => session.getMark(index)?.missed?.includes(lineIndex))
    .map((index) => {
      const answer = cloneRow(index).querySelector(".row-answer");
      const label = `Open answer ${rowIndexes.indexOf(index) + 1}`;
      return createChoice([answer], [label], () => showRow(index));
    });
  getElement("missed-answers").replaceChildren(...choices);
  const noun = choices.length === 1 ? "answer" : "answers";
  getElement("missed-summary").textContent =
    `${choices.length} ${noun} missed line ${lineIndex + 1}.`;
}

const actions = {
  record() {
    const points = session.computeDraftPoints();
    const { maxPoints } = session.question;
    if (Number.isNaN(points)) {
      announce(`Type points from 0 to ${maxPoints}.`);
      getElement("points").focus();
      return;
    }
    const { rowIndex } = session.state;
    const wasMarked = session.getMark(rowIndex) !== null;
    session.record();
    const pendingIndex = session.findNextPendingRow();
    const isReviewing = wasMarked && rowIndex + 1 < page.rows.length;
    showRow(pendingIndex ?? (isReviewing ? rowIndex + 1 : rowIndex));
    const isNewQuestion = session.questionIndex !== page.rows[rowIndex].questionIndex;
    announce(`Recorded ${points} / ${maxPoints}.${isNewQuestion ? " The next question begins." : ""}`);
    if (pendingIndex === undefined && !isReviewing) getElement("finished-dialog").showModal();
  },
  undo() {
    announce(session.undo() ? "Undone." : "There is nothing to undo.");
    showRow(session.state.rowIndex);
  },
  defer() {
    session.state.deferred[session.state.rowIndex] = true;
    announce("Left for later.");
    showRow(session.findNextPendingRow());
  },
  save() {
    const link = document.createElement("a");
    link.href = URL.createObjectURL(new Blob([session.createSave()], { type: "text/csv" }));
    link.download = `${page.name}-save-${session.state.markerId}-${session.state.saveCount}.csv`;
    link.click();
    const draftCount = Object.keys(session.state.drafts).length;
    announce(draftCount ? `Saved, except ${draftCount} not recorded.` : "Saved to your downloads.");
    showRow(session.state.rowIndex);
  },
  discardDraft: () => session.discardDraft(),
  showPrevious: () => showRow(session.state.rowIndex - 1),
  showNext: () => showRow(session.state.rowIndex + 1),
  showNextQuestion: () => showQuestion((session.questionIndex + 1) % page.questions.length),
  focusComment: () => getElement("comment").focus(),
  focusPoints() {
    getElement("points").focus();
    getElement("points").select();
  },
  focusAnswer: () => showRow(session.state.rowIndex),
  openKeys: () => getElement("keys-dialog").showModal(),
  openPrompt() {
    getElement("prompt").replaceChildren(cloneTemplate(`prompt-${session.questionIndex}`));
    getElement("prompt-dialog").showModal();
  },
  openZoom() {
    const row = cloneRow(session.state.rowIndex);
    getElement("zoomed").replaceChildren(row.querySelector(".row-answer"), ...loadFigures(row));
    getElement("zoom-dialog").showModal();
  },
  openComments() {
    const choices = session.listComments().map((comment, index) => {
      const key = Object.assign(document.createElement("kbd"), { textContent: index + 1 });
      return createChoice([], index < 9 ? [key, " ", comment] : [comment], () => reuseComment(comment));
    });
    getElement("earlier-comments").replaceChildren(...choices);
    getElement("no-comments").hidden = choices.length > 0;
    getElement("comments-dialog").showModal();
  },
  openMissedList() {
    const lines = cloneTemplate(`rubric-${session.questionIndex}`).querySelectorAll(".line");
    if (lines.length === 0) return announce("This question has no rubric lines.");
    for (const line of lines) {
      Object.assign(line.querySelector("input"), { type: "radio", name: "missed-line" });
    }
    getElement("missed-lines").replaceChildren(...lines);
    renderMissedList(session.draft.missed[0] ?? 0);
    getElement("missed-dialog").showModal();
  },
};

function runAction(name) {
  announce("");
  actions[name]();
  commit();
}

function handleDigit(digit, event) {
  const dialogId = getOpenDialog()?.id;
  if (dialogId === "comments-dialog") {
    getElement("earlier-comments").querySelectorAll("button")[digit - 1]?.click();
  } else if (dialogId === "missed-dialog") {
    renderMissedList(digit - 1);
  } else if (dialogId) {
    return;
  } else if (session.question.linePoints.length === 0) {
    actions.focusPoints(); // The browser then types the digit into the field.
    return;
  } else if (digit <= session.question.linePoints.length) {
    if (digit === 0) session.toggleAllLines();
    else session.toggleLine(digit - 1);
    commit();
  }
  event.preventDefault();
}

/** Returns the name of the action for a key other than a digit, if it has one in this context. */
function findAction(event) {
  const key = event.key.toLowerCase();
  const isTyping = event.target.matches("#comment, #points");
  if (event.ctrlKey || event.metaKey) {
    return isTyping && key === "z" ? undefined : ACTIONS_BY_CONTROL_KEY[key];
  }
  if (isTyping) {
    if (key === "escape") return "focusAnswer";
    return key === "enter" && !event.shiftKey ? "record" : undefined;
  }
  const action = ACTIONS_BY_KEY[key];
  if (getOpenDialog()) {
    if (action?.startsWith("open")) return "focusAnswer";
    return action === "save" || action === "undo" ? action : undefined;
  }
  const isNativeKey = key === "enter" && event.target.matches("button, a");
  return isNativeKey || event.target.matches("select") ? undefined : action;
}

function handleKey(event) {
  if (event.isComposing || event.altKey) return;
  const isPlainCharacter = event.key.length === 1 && !event.ctrlKey && !event.metaKey;
  if (isPlainCharacter) {
    if (event.target.matches("#comment, #points") || !getElement("use-shortcuts").checked) return;
    // On a French keyboard the number row gives digits only with Shift, so use the key's position.
    const digit = /^\d$/.exec(event.key)?.[0] ?? /^Digit(\d)$/.exec(event.code)?.[1];
    if (digit !== undefined) return event.repeat ? undefined : handleDigit(Number(digit), event);
  }
  const action = findAction(event);
  if (!action) return;
  event.preventDefault();
  // A held Enter key would otherwise give full marks to answers that nobody has read.
  if (!event.repeat || action === "showPrevious" || action === "showNext") runAction(action);
}

document.addEventListener("keydown", handleKey);
document.addEventListener("click", (event) => {
  const button = event.target.closest("[data-action]");
  if (button) runAction(button.dataset.action);
  else if (event.target.closest("#plots figure, #answer img")) runAction("openZoom");
});
for (const dialog of document.querySelectorAll("dialog")) {
  // The browser would focus the button that opened the dialog, and Enter would open it again.
  dialog.addEventListener("cancel", () => runAction("focusAnswer"));
}
for (const name of ["comment", "points"]) {
  getElement(name).addEventListener("input", (event) => {
    session.editDraft({ [name]: event.target.value });
    commit();
  });
}
for (const pane of scrollingPanes) pane.addEventListener("scroll", renderOverflowHints);
getElement("rubric").addEventListener("change", (event) => {
  session.toggleLine(Number(event.target.value));
  commit();
});
getElement("missed-lines").addEventListener("change", (event) => {
  renderMissedList(Number(event.target.value));
});
getElement("question-select").addEventListener("change", (event) => {
  showQuestion(event.target.selectedIndex);
  commit();
});
addEventListener("beforeunload", (event) => {
  if (session.countUnsavedMarks() > 0) event.preventDefault();
});
store.subscribe((state) => {
  // Each tab stays on its own row, so that a key press marks the answer that is on its screen.
  session.state = { ...state, rowIndex: session.state.rowIndex };
  render();
});

render();
getElement("answer").focus();
