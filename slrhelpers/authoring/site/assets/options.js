// Makes a list of options respond to a click, in a lesson's prompts and on the practice pages.
// Each option is a button with `data-correct`, followed by a template that holds its feedback.
const { CustomEvent, document } = globalThis;

document.addEventListener("click", (event) => {
  const button = event.target.closest(".options button");
  if (!button) return;
  const isCorrect = button.dataset.correct === "true";
  button.className = isCorrect ? "correct" : "incorrect";

  button.closest(".options").querySelector(".feedback")?.remove();
  const feedback = document.createElement("p");
  feedback.className = `feedback ${button.className}`;
  feedback.role = "alert";
  feedback.innerHTML = `<strong>${isCorrect ? "Right." : "Not quite."}</strong> ` +
    button.nextElementSibling.innerHTML;
  button.parentElement.append(feedback);
  button.dispatchEvent(new CustomEvent("answer", { bubbles: true, detail: { isCorrect } }));
});
