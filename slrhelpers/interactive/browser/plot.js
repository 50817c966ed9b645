// Axes and marks, as SVG text. Many marks share one path, which keeps a frame quick to draw.
import { formatSignificant, formatSumOfSquares, repeat } from "./numbers.js";

export const [BLUE, RED, GREEN] = ["marks", "red", "green"].map((name) => `var(--${name})`);
export const TEXT_COLOUR = "currentColor", GREY = "#888";
const CHARACTER_WIDTH = 7.2; // about the width of a digit

const escapeHtml = (text) => text.replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`);

export const makeStroke = (colour, width = 2, opacity = 1) =>
  `fill="none" stroke="${colour}" stroke-width="${width}" stroke-opacity="${opacity}"`;
export const makeDashedStroke = (colour) => `${makeStroke(colour)} stroke-dasharray="6 4"`;
export const makeDotStyle = (colour, size = 8, opacity = 0.8) =>
  `${makeStroke(colour, size, opacity)} stroke-linecap="round"`;
export const makeFill = (colour, opacity = 1) => `fill="${colour}" fill-opacity="${opacity}"`;

/** Return the HTML of one legend entry. A zero-length stroke draws a dot. */
export const renderLegendEntry = (style, label) =>
  `<span><svg viewBox="0 0 24 10" aria-hidden="true"><path ${style}
  d="${style.includes("round") ? "M16 5h0" : "M0 5h24"}"/></svg>${label}</span>`;

/** Return boxes side by side with `widthShares`, or stacked if `width` is narrow. */
export function layOutBoxes(width, ...widthShares) {
  let left = 0, top = 0;
  return widthShares.map((share, i) => {
    const box = { left, top, width, height: i ? 190 : 260 };
    if (width < 532) {
      top += box.height;
    } else {
      Object.assign(box, { width: share * width, height: 290 });
      left += box.width;
    }
    return box;
  });
}

export function computeTicks([low, high], count = 5) {
  const power = 10 ** Math.floor(Math.log10((high - low) / count));
  const step = power * [1, 2, 5, 10].find((size) => (high - low) / (size * power) <= count * 1.4);
  const first = Math.ceil(low / step);
  return repeat(Math.floor(high / step) - first + 1, (i) => (first + i) * step);
}

export const labelTicks = (values, toPosition = (value) => value) =>
  values.map((value) => [toPosition(value), formatSignificant(value, 14)]);

export class Plot {
  #marks = "";
  #frame = "";

  /** An axis has `limits`, and may have a `name` and `ticks`, as pairs of a value and a label. */
  constructor(box, xAxis, yAxis, title = "") {
    const [xTicks, yTicks] = [xAxis, yAxis].map((a) =>
      a.ticks ?? labelTicks(computeTicks(a.limits))
    );
    const maxLabelLength = Math.max(0, ...yTicks.map(([, label]) => label.length));
    Object.assign(this, { box, xLimits: xAxis.limits, yLimits: yAxis.limits });
    this.left = box.left + 26 + CHARACTER_WIDTH * (yAxis.labelLength ?? maxLabelLength);
    this.right = box.left + box.width - 14;
    this.top = box.top + (title ? 22 : 10);
    this.bottom = box.top + box.height - 44;
    const { left, right, top, bottom } = this, middle = (left + right) / 2;

    let grid = "", previousLabelEdge = -Infinity;
    for (const [value, label] of xTicks) {
      const x = this.toPixelX(value), half = CHARACTER_WIDTH * label.length / 2;
      if (x < left || x - half < previousLabelEdge || x > right || x + half > right + 14) continue;
      previousLabelEdge = x + half + 6;
      grid += `M${x} ${top}V${bottom}`;
      this.drawText(x, bottom + 16, label);
    }
    previousLabelEdge = Infinity;
    for (const [value, label] of yTicks) {
      const y = this.toPixelY(value);
      if (y > bottom || y > previousLabelEdge || y < top) continue;
      previousLabelEdge = y - 16;
      grid += `M${left} ${y}H${right}`;
      this.drawText(left - 5, y + 4, label, 'text-anchor="end"');
    }
    this.addPath(grid, makeStroke(GREY, 1, 0.2));
    this.#frame += `<path d="M${left} ${top}V${bottom}H${right}" ${makeStroke(GREY, 1)}/>`;
    this.drawText(middle, top - 7, title, 'text-anchor="middle" font-weight="bold"');
    this.drawText(middle, bottom + 34, truncateLabel(xAxis.name, right - left));
    const rotatedStyle = 'text-anchor="middle" transform="rotate(-90)"';
    this.drawText(
      -(top + bottom) / 2,
      box.left + 13,
      truncateLabel(yAxis.name, box.height - 30),
      rotatedStyle,
    );
  }

  toPixelX = (x) => rescale(x, this.xLimits, [this.left, this.right]);
  toPixelY = (y) => rescale(y, this.yLimits, [this.bottom, this.top]);
  toDataPoint = (pixelX, pixelY) => [
    rescale(pixelX, [this.left, this.right], this.xLimits),
    rescale(pixelY, [this.bottom, this.top], this.yLimits),
  ];
  #formatPoint = (x, y) => `${this.toPixelX(x).toFixed(1)} ${this.toPixelY(y).toFixed(1)}`;

  addPath(path, style) {
    this.#marks += `<path d="${path}" ${style}/>`;
  }

  drawText(pixelX, pixelY, text, style = 'text-anchor="middle"') {
    this.#frame += `<text x="${pixelX}" y="${pixelY}" ${style}>${escapeHtml(text)}</text>`;
  }

  drawPoints(x, y, style = makeDotStyle(BLUE, x.length > 50 ? 6 : 9)) {
    this.addPath(x.map((value, i) => `M${this.#formatPoint(value, y[i])}h0`).join(""), style);
  }

  drawCurve(x, y, style) {
    this.addPath("M" + x.map((value, i) => this.#formatPoint(value, y[i])).join("L"), style);
  }

  /** Draw the straight line whose height at x is `predict(x)`. */
  drawLine(predict, style) {
    this.drawCurve(this.xLimits, this.xLimits.map(predict), style);
  }

  drawSegments(ends, style) {
    this.addPath(
      ends.map(([a, b, c, d]) => `M${this.#formatPoint(a, b)}L${this.#formatPoint(c, d)}`).join(""),
      style,
    );
  }

  drawBar(from, to, low, high, style) {
    this.addPath(
      `M${this.#formatPoint(from, low)}H${this.toPixelX(to)}V${this.toPixelY(high)}H${
        this.toPixelX(from)
      }z`,
      style,
    );
  }

  /** Draw each point's residual, and its square on the side that faces the plot's centre. */
  drawResiduals(x, y, predict, squares = true) {
    const hasFewPoints = x.length <= 50;
    this.drawSegments(
      x.map((value, i) => [value, y[i], value, predict(value)]),
      makeStroke(RED, hasFewPoints ? 2 : 1, 0.7),
    );
    if (!squares) return;
    const paths = x.map((value, i) => {
      const ends = [this.toPixelY(y[i]), this.toPixelY(predict(value))],
        side = Math.abs(ends[0] - ends[1]);
      const left = this.toPixelX(value) -
        (this.toPixelX(value) < (this.left + this.right) / 2 ? 0 : side);
      return `M${left} ${Math.min(...ends)}h${side}v${side}h${-side}z`;
    });
    const style = `${makeFill(RED, 0.16)} stroke="${RED}" stroke-width="${hasFewPoints ? 1 : 0.3}"`;
    for (const path of hasFewPoints ? paths : [paths.join("")]) this.addPath(path, style);
  }

  /** An inner svg clips the marks, and needs no id that another figure on the page might have. */
  toString() {
    const { left, top } = this, width = this.right - left, height = this.bottom - top;
    return `<svg x="${left}" y="${top}" width="${width}" height="${height}"
      viewBox="${left} ${top} ${width} ${height}">${this.#marks}</svg>${this.#frame}`;
  }
}

/** Plot `bars`, each a label, a value and a colour. One above `maxValue` is drawn broken. */
export function createBarChart(box, name, maxValue, bars) {
  const xAxis = { limits: [-0.5, bars.length - 0.5], ticks: bars.map(([label], i) => [i, label]) };
  const plot = new Plot(box, xAxis, { name, limits: [0, 1.12 * maxValue], ticks: [] });
  bars.forEach(([, value, colour], i) => {
    const height = Math.min(value, maxValue);
    if (value > 1.001 * maxValue) {
      // A gap with an arrowhead above it shows that the bar continues off the scale.
      const top = 0.84 * maxValue, [x, y] = [plot.toPixelX(i), plot.toPixelY(maxValue)];
      const halfWidth = plot.toPixelX(i + 0.45) - x, base = plot.toPixelY(0.88 * maxValue);
      plot.drawBar(i - 0.35, i + 0.35, 0, top, makeFill(colour));
      plot.addPath(`M${x - halfWidth} ${base}H${x + halfWidth}L${x} ${y}z`, makeFill(colour));
    } else {
      plot.drawBar(i - 0.35, i + 0.35, 0, height, makeFill(colour));
    }
    plot.drawText(plot.toPixelX(i), plot.toPixelY(height) - 4, formatSumOfSquares(value));
  });
  return plot;
}

export function createScatterPlot(box, inputs, xLimits, yLimits) {
  return new Plot(box, { name: inputs.xName, limits: xLimits }, {
    name: inputs.yName,
    limits: yLimits,
  });
}

const rescale = (value, [a, b], [c, d]) => c + (value - a) / (b - a) * (d - c);

function truncateLabel(name = "", availableWidth) {
  const characters = [...name], maxLength = Math.floor(availableWidth / CHARACTER_WIDTH);
  return characters.length > maxLength ? characters.slice(0, maxLength - 1).join("") + "…" : name;
}
