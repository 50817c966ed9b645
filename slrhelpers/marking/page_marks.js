const MAX_UNDO_STEPS = 200;

/**
 * A marker's work on the page's rows. It does not touch the DOM.
 *
 * A mark is `{missed, points, comment}`: `missed` is a list of line indexes or null, and `points`
 * is null unless typed. A draft is the form before it is recorded, with `points` as text.
 */
class MarkingSession {
  constructor(page, storedState) {
    this.page = page;
    this.state = storedState ?? {
      revision: 0,
      markerId: crypto.getRandomValues(new Uint32Array(1))[0].toString(16),
      saveCount: 0,
      rowIndex: Math.max(page.rows.findIndex((row) => row.mark === null), 0),
      marks: {}, // This and the next three are keyed by row index.
      savedMarks: {},
      drafts: {},
      deferred: {},
      undoStack: [],
    };
  }

  get questionIndex() {
    return this.page.rows[this.state.rowIndex].questionIndex;
  }

  get question() {
    return this.page.questions[this.questionIndex];
  }

  get draft() {
    return this.state.drafts[this.state.rowIndex] ?? this.#createDraft(this.state.rowIndex);
  }

  getMark(rowIndex, marks = this.state.marks) {
    return marks[rowIndex] ?? this.page.rows[rowIndex].mark;
  }

  getStatus(rowIndex) {
    if (this.state.deferred[rowIndex]) return "deferred";
    if (this.state.drafts[rowIndex]) return "edited";
    return this.getMark(rowIndex) ? "marked" : "unmarked";
  }

  listRowIndexes(questionIndex = this.questionIndex) {
    const rows = this.page.rows;
    return [...rows.keys()].filter((index) => rows[index].questionIndex === questionIndex);
  }

  countUnsavedMarks() {
    const isUnsaved = (index) =>
      !isEqual(this.getMark(index), this.getMark(index, this.state.savedMarks));
    return [...this.page.rows.keys()].filter(isUnsaved).length;
  }

  /** Returns the comments on the current question, the most used first. */
  listComments() {
    const comments = this.listRowIndexes().map((index) => this.getMark(index)?.comment);
    const groups = Map.groupBy(comments.filter(Boolean), (comment) => comment);
    return [...groups.keys()].sort((a, b) => groups.get(b).length - groups.get(a).length);
  }

  /** Returns the points that the draft gives, or NaN if its typed points are invalid. */
  computeDraftPoints() {
    const { missed, points } = this.draft;
    const { linePoints, maxPoints } = this.question;
    const text = points.normalize("NFKC").trim().replace(",", ".");
    if (text === "") {
      const lost = missed.reduce((sum, index) => sum + linePoints[index], 0);
      return Math.abs(Math.round((maxPoints - lost) * 100) / 100);
    }
    const number = Number(text);
    // Formgrader accepts any points, so an existing mark may be above the maximum.
    const isExisting = number === this.page.rows[this.state.rowIndex].mark?.points;
    const isInRange = /^\d*\.?\d{0,6}$/.test(text) && number <= maxPoints;
    return isExisting || isInRange ? number : NaN;
  }

  editDraft(changes) {
    const { drafts, rowIndex } = this.state;
    drafts[rowIndex] = { ...this.draft, ...changes };
    if (isEqual(drafts[rowIndex], this.#createDraft(rowIndex))) delete drafts[rowIndex];
  }

  discardDraft() {
    const { drafts, rowIndex } = this.state;
    if (drafts[rowIndex]) this.#addUndoStep();
    delete drafts[rowIndex];
  }

  toggleLine(lineIndex) {
    const wasMissed = (index) => this.draft.missed.includes(index);
    this.#selectLines((index) => (index === lineIndex ? !wasMissed(index) : wasMissed(index)));
  }

  toggleAllLines() {
    const wereAllMissed = this.draft.missed.length === this.question.linePoints.length;
    this.#selectLines(() => !wereAllMissed);
  }

  /** Records the draft, whose points must be valid, as the current row's mark. */
  record() {
    const { marks, drafts, deferred, rowIndex } = this.state;
    const draft = this.draft;
    const isTyped = draft.points.trim() !== "" || this.question.linePoints.length === 0;
    const mark = {
      missed: isTyped && draft.missed.length === 0 ? null : draft.missed,
      points: isTyped ? this.computeDraftPoints() : null,
      comment: draft.comment.trim(),
    };
    if (!isEqual(mark, this.getMark(rowIndex))) {
      this.#addUndoStep();
      marks[rowIndex] = mark;
    }
    delete deferred[rowIndex];
    delete drafts[rowIndex];
  }

  /** Restores the mark and the draft from before the last change. Returns false if there is none. */
  undo() {
    const step = this.state.undoStack.pop();
    if (!step) return false;
    this.state.rowIndex = step.rowIndex;
    this.state.marks[step.rowIndex] = step.previousMark;
    this.editDraft(step.draft);
    return true;
  }

  /** Returns the next row that needs work, with deferred rows last, or undefined. */
  findNextPendingRow() {
    const rowCount = this.page.rows.length;
    const start = this.state.rowIndex + 1;
    const order = Array.from({ length: rowCount }, (_, offset) => (start + offset) % rowCount);
    const pending = order.filter((index) => this.getStatus(index) !== "marked");
    return pending.find((index) => !this.state.deferred[index]) ?? pending[0];
  }

  /** Counts a save, and returns its sheet as CSV text. Every save holds all of the rows. */
  createSave() {
    const { state, page } = this;
    state.saveCount += 1;
    state.savedMarks = { ...state.marks };
    const saveLabel = `marker ${state.markerId} save ${state.saveCount}`;
    const rows = page.rows.map((row, rowIndex) => {
      const markCells = formatMarkCells(this.getMark(rowIndex));
      const cells = page.headings.map((heading, index) => markCells[heading] ?? row.cells[index]);
      return [...cells, saveLabel];
    });
    const quote = (cell) => `"${cell.replaceAll('"', '""')}"`;
    const lines = [[...page.headings, "Save"], ...rows].map((cells) => cells.map(quote).join(","));
    return `\ufeff${lines.join("\r\n")}\r\n`;
  }

  #addUndoStep() {
    const { marks, undoStack, rowIndex } = this.state;
    undoStack.push({ rowIndex, previousMark: marks[rowIndex] ?? null, draft: this.draft });
    if (undoStack.length > MAX_UNDO_STEPS) undoStack.shift();
  }

  #selectLines(isMissed) {
    this.editDraft({ missed: [...this.question.linePoints.keys()].filter(isMissed), points: "" });
  }

  #createDraft(rowIndex) {
    const mark = this.getMark(rowIndex);
    if (!mark) return this.page.rows[rowIndex].draft;
    return { missed: mark.missed ?? [], points: String(mark.points ?? ""), comment: mark.comment };
  }
}

/** Returns a mark's cells by heading. An unmarked row keeps the cells that it was written with. */
function formatMarkCells(mark) {
  if (!mark) return {};
  return {
    Points: String(mark.points ?? ""),
    Missed: mark.missed ? mark.missed.map((index) => index + 1).join(" ") || "0" : "",
    // The apostrophe keeps a spreadsheet program from evaluating the comment as a formula.
    Comment: mark.comment.replace(/^[-=+@]/, "'$&"),
  };
}

function isEqual(first, second) {
  const serialize = (value) => JSON.stringify(value, ["missed", "points", "comment"]);
  return serialize(first) === serialize(second);
}
