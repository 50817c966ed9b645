const { document, history } = globalThis;

// A slide that would have to shrink further than this to fit is split in two, if it can be.
const MIN_SCALE = 0.8;
const STEPS_BY_KEY = {
  ArrowRight: 1,
  ArrowDown: 1,
  PageDown: 1,
  " ": 1,
  ArrowLeft: -1,
  ArrowUp: -1,
  PageUp: -1,
};
const slides = document.getElementsByClassName("slide");
const getById = (id) => document.getElementById(id);
let currentIndex = 0;

/** Shrink `slide` until it fits with its answers open, and return the scale. */
function shrinkToFit(slide) {
  const body = slide.querySelector(".body");
  const closedAnswers = [...slide.querySelectorAll("details:not([open])")];
  for (const answer of closedAnswers) answer.open = true;
  let scale = 1;
  for (; scale > 0.05; scale *= 0.97) {
    body.style.setProperty("--shrink", scale);
    if (body.scrollHeight <= body.clientHeight + 1 && body.scrollWidth <= body.clientWidth + 1) {
      break;
    }
  }
  for (const answer of closedAnswers) answer.open = false;
  return scale;
}

/** Move the later parts of `slide` to a new slide, which must begin with a paragraph. */
function splitSlide(slide) {
  const parts = [...slide.querySelectorAll(".part")];
  const next = slide.cloneNode();
  const body = next.appendChild(slide.querySelector(".body").cloneNode());
  const heading = slide.querySelector("h1, h2");
  if (heading) body.appendChild(document.createElement("h2")).innerHTML = heading.innerHTML;
  slide.after(next);
  const needsAnotherPart = () => shrinkToFit(slide) < MIN_SCALE || !body.querySelector(".part > p");
  do {
    body.insertBefore(parts.pop(), body.querySelector(".part"));
  } while (parts.length > 1 && needsAnotherPart());
  next.append(...slide.querySelectorAll(".notes"));
}

function fitSlide(slide) {
  while (shrinkToFit(slide) < MIN_SCALE && slide.querySelectorAll(".part").length > 1) {
    splitSlide(slide);
  }
}

/** A focused control would take the arrow keys or Space, which must go on turning slides. */
function releaseFocus() {
  const element = document.activeElement;
  (element.shadowRoot?.activeElement ?? element).blur();
}

function showSlide(slideIndex) {
  currentIndex = Math.max(0, Math.min(slides.length - 1, slideIndex || 0));
  [...slides].forEach((slide, index) => slide.classList.toggle("current", index === currentIndex));
  getById("position").value = `${currentIndex + 1} / ${slides.length}`;
  history.replaceState(null, "", `#${currentIndex + 1}`);
}

function scaleStage() {
  const { innerWidth, innerHeight } = globalThis;
  document.body.style.setProperty("--stage", Math.min(innerWidth / 1280, innerHeight / 720));
}

function handleKey(event) {
  const isTyping = event.target.matches("input, select, textarea") && !event.key.startsWith("Page");
  const isPressing = event.key === " " && event.target.matches("button, summary");
  if (
    event.defaultPrevented || event.altKey || event.ctrlKey || event.metaKey || isTyping ||
    isPressing
  ) return;
  if (event.key in STEPS_BY_KEY) showSlide(currentIndex + STEPS_BY_KEY[event.key]);
  else if (event.key === "Home") showSlide(0);
  else if (event.key === "End") showSlide(slides.length);
  else if (event.key.toLowerCase() === "n") getById("notes").click();
  else return;
  event.preventDefault();
}

addEventListener("resize", scaleStage);
scaleStage();
addEventListener("load", async () => {
  await document.fonts.load('1em "Course Maths"');
  for (const slide of slides) fitSlide(slide); // the list is live, so new slides are fitted too
  const showSlideInUrl = () => showSlide(Number.parseInt(location.hash.slice(1), 10) - 1);
  showSlideInUrl();
  addEventListener("hashchange", showSlideInUrl);
  addEventListener("keydown", handleKey);
  addEventListener("pointerup", () => setTimeout(releaseFocus), { capture: true });
  for (const plot of document.querySelectorAll(".figure")) {
    plot.addEventListener("click", () => plot.classList.toggle("enlarged"));
  }
  getById("back").addEventListener("click", () => showSlide(currentIndex - 1));
  getById("forward").addEventListener("click", () => showSlide(currentIndex + 1));
  getById("notes").addEventListener("click", ({ target }) => {
    target.setAttribute("aria-pressed", target.getAttribute("aria-pressed") !== "true");
  });
});
