// The element that shows a figure, and lets a mouse, a finger or the keyboard change it.
import { clamp } from "./numbers.js";

// Named here, so that the linter can report any other name that is not defined.
const { customElements, document, getComputedStyle, HTMLElement } = globalThis;
const { requestAnimationFrame, ResizeObserver } = globalThis;

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const SLIDER_KEYS = [...Object.keys(ARROWS), "Home", "End"];
const FULL_WIDTH = 784, EM = 14; // the drawing's units, which are pixels at the default font size

/**
 * `createFigure(inputs)` returns its `state`, its `controls` and `draw(width)`, which returns a scene:
 * `plots`, `legend`, `caption`, the `numbers` behind them, and perhaps `dragTargets` on the first
 * plot. A drag target has `x`, `y` and `move(x, y)`. One with a `label` also gets a
 * focusable handle.
 */
export function defineElement(tag, css, createFigure) {
  if (customElements.get(tag)) return;
  class Figure extends Explorer {
    connectedCallback() {
      if (!this.shadowRoot) this.start(css, createFigure(JSON.parse(this.dataset.inputs)));
    }
  }
  customElements.define(tag, Figure);
}

class Explorer extends HTMLElement {
  #updates = [];
  #width = FULL_WIDTH;
  #drag; // an AbortController, during a drag
  #find = (selector) => this.shadowRoot.querySelector(selector);

  start(css, figure) {
    this.figure = figure;
    // The shadow root takes the place of the still picture, and keeps out the page's styles.
    this.attachShadow({ mode: "open" }).innerHTML = `<style>${css}</style>
      <div class="legend"></div><div class="stage"><div class="picture" role="img"></div></div>
      <div class="controls"></div><p role="status"></p>`;
    this.#find(".picture").setAttribute("aria-label", this.dataset.description);
    for (const control of this.figure.controls) {
      this.#find(".controls").append(
        control.onPress ? this.#createButton(control) : this.#createSlider(control),
      );
    }
    this.#followPointer(this.#find(".stage"));
    this.shadowRoot.addEventListener("keydown", (event) => {
      if (event.key === "Escape") event.target.blur();
    });
    new ResizeObserver(() => requestAnimationFrame(() => this.draw())).observe(this);
    this.draw();
  }

  draw() {
    const em = parseFloat(getComputedStyle(this).fontSize);
    this.#width = this.clientWidth * EM / em || this.#width; // a hidden figure has no width
    const width = Math.max(this.#width, 260);
    const { plots, legend = [], caption, dragTargets = [] } = this.scene = this.figure.draw(width);
    const height = Math.max(...plots.map(({ box }) => box.top + box.height));
    this.#find(".picture").innerHTML = `<svg viewBox="0 0 ${width} ${height}">${
      plots.join("")
    }</svg>`;
    this.#find(".legend").innerHTML = legend.join("");
    // A screen reader says the caption again whenever it is set.
    if (this.#find("p").textContent !== caption) this.#find("p").textContent = caption;
    dragTargets.filter((dragTarget) => dragTarget.label).forEach((dragTarget, i) => {
      const handle = this.shadowRoot.querySelectorAll(".handle")[i] ?? this.#createHandle();
      handle.dragTarget = dragTarget;
      handle.style.left = `${100 * plots[0].toPixelX(dragTarget.x) / width}%`;
      handle.style.top = `${100 * plots[0].toPixelY(dragTarget.y) / height}%`;
      const [valuemin, valuemax] = dragTarget.isHorizontal ? plots[0].xLimits : plots[0].yLimits;
      const aria = {
        label: dragTarget.label,
        valuetext: dragTarget.text,
        valuenow: dragTarget.isHorizontal ? dragTarget.x : dragTarget.y,
        valuemin,
        valuemax,
      };
      for (const name in aria) handle.setAttribute(`aria-${name}`, aria[name]);
    });
    for (const update of this.#updates) update();
  }

  #move(dragTarget, px, py) {
    const [plot] = this.scene.plots, [x, y] = plot.toDataPoint(px, py);
    dragTarget.move(clamp(x, plot.xLimits), clamp(y, plot.yLimits));
    this.draw();
  }

  #createHandle() {
    const handle = createControl("div", Object.keys(ARROWS), { className: "handle", tabIndex: 0 });
    handle.setAttribute("role", "slider");
    handle.addEventListener("keydown", (event) => {
      if (!ARROWS[event.key]) return;
      event.preventDefault();
      const { dragTarget } = handle, [plot] = this.scene.plots;
      const [right, down] = ARROWS[event.key].map((sign) => sign * (event.shiftKey ? 16 : 2));
      // On a handle that only goes up and down, Right means more, as on any slider.
      this.#move(
        dragTarget,
        plot.toPixelX(dragTarget.x) + right,
        plot.toPixelY(dragTarget.y) + down - (dragTarget.isVertical ? right : 0),
      );
    });
    return this.#find(".stage").appendChild(handle);
  }

  #followPointer(stage) {
    const getPosition = (event) => {
      const { left, top, width } = stage.getBoundingClientRect(); // a slide may be scaled
      const scale = this.#find(".picture > svg").viewBox.baseVal.width / width;
      return [(event.clientX - left) * scale, (event.clientY - top) * scale];
    };
    const findNearestTarget = (event) => {
      const { plots: [plot], dragTargets = [] } = this.scene, [px, py] = getPosition(event);
      let found = null, maxDistance = event.pointerType === "touch" ? 28 : 16;
      for (const dragTarget of dragTargets) {
        const offset = [plot.toPixelX(dragTarget.x) - px, plot.toPixelY(dragTarget.y) - py];
        if (Math.hypot(...offset) > maxDistance) continue;
        [found, maxDistance] = [{ dragTarget, offset }, Math.hypot(...offset)];
      }
      return found;
    };
    stage.addEventListener("pointerdown", (down) => {
      const found = findNearestTarget(down);
      if (!found || down.button || this.#drag) return;
      const { dragTarget, offset } = found, { signal } = this.#drag = new AbortController();
      const follow = (event) => {
        const [px, py] = getPosition(event);
        this.#move(dragTarget, px + offset[0], py + offset[1]);
      };
      const release = () => {
        this.#drag.abort();
        this.#drag = null;
      };
      // On the document, since a drag may leave the figure.
      const handlers = { pointermove: follow, pointerup: release, pointercancel: release };
      for (const [type, handle] of Object.entries(handlers)) {
        const listener = (event) => event.pointerId === down.pointerId && handle(event);
        document.addEventListener(type, listener, { signal, capture: true });
      }
      follow(down);
    });
    stage.addEventListener("pointermove", (event) => {
      stage.style.cursor = this.#drag ? "grabbing" : findNearestTarget(event) ? "grab" : "";
    });
    // A finger on a target drags it. Anywhere else it scrolls the page, or swipes to the next slide.
    for (const type of ["touchstart", "touchmove"]) {
      stage.addEventListener(type, (event) => {
        if (!this.#drag) return;
        event.preventDefault();
        event.stopPropagation();
      }, { passive: false });
    }
  }

  #createSlider({ name, label, min, max, step = 1, format = String, isDisabled }) {
    const { state } = this.figure;
    const input = createControl("input", SLIDER_KEYS, { type: "range", min, max, step });
    const output = createControl("output", [], { ariaHidden: "true" });
    input.addEventListener("input", () => {
      state[name] = input.valueAsNumber;
      this.draw();
    });
    for (const type of ["touchstart", "touchend"]) {
      input.addEventListener(type, (event) => event.stopPropagation(), { passive: true });
    }
    this.#updates.push(() => {
      input.value = state[name];
      input.disabled = isDisabled?.();
      input.setAttribute("aria-valuetext", output.textContent = format(state[name]));
    });
    const wrapper = document.createElement("label");
    wrapper.append(label, input, output);
    return wrapper;
  }

  /** The button uses aria-disabled, since the `disabled` attribute would drop the focus. */
  #createButton({ label, onPress, isPressed, isDisabled }) {
    const button = createControl("button", [" ", "Enter"], { type: "button" });
    button.addEventListener("click", (event) => {
      // The first click of a double click may have given the button another action.
      const isRepeat = event.detail > 1 && typeof label === "function";
      if (!isRepeat && !isDisabled?.()) onPress();
      this.draw();
    });
    this.#updates.push(() => {
      const text = typeof label === "function" ? label() : label;
      if (button.textContent !== text) button.textContent = text;
      if (isPressed) button.setAttribute("aria-pressed", isPressed());
      if (isDisabled) button.setAttribute("aria-disabled", isDisabled());
    });
    return button;
  }
}

/** Create an element that stops `keys` from propagating to the deck or notebook around it. */
function createControl(tag, keys, properties) {
  const element = Object.assign(document.createElement(tag), properties);
  element.addEventListener("keydown", (event) => {
    if (keys.includes(event.key)) event.stopPropagation();
  });
  return element;
}
