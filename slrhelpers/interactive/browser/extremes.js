// Select the cases beyond a cut-off in x, and compare how extreme they are in x and in y.
import { clamp, fitLine, formatFixed, formatSignificant, mean, padRange } from "./numbers.js";
import {
  BLUE,
  createScatterPlot,
  GREY,
  layOutBoxes,
  makeDashedStroke,
  makeDotStyle,
  makeFill,
  makeStroke,
  Plot,
  RED,
  renderLegendEntry,
  TEXT_COLOUR,
} from "./plot.js";

const describeZScore = (z) => `${formatFixed(Math.abs(z))} ${z < 0 ? "below" : "above"}`;

export function createFigure(inputs) {
  const { x, y, sdX, sdY } = inputs, { meanX, meanY, predict, r } = fitLine(x, y);
  const xLimits = padRange(x, 0.06), yLimits = padRange(y, 0.12);
  const state = { cutoff: inputs.cutoff };
  const maxZScore = 1.15 * Math.max(
    ...x.map((value) => Math.abs(value - meanX) / sdX),
    ...y.map((value) => Math.abs(value - meanY) / sdY),
  );

  function draw(width) {
    const { cutoff } = state, isUpperTail = cutoff >= meanX;
    const isSelected = (_, i) => isUpperTail ? x[i] >= cutoff : x[i] <= cutoff;
    const selectedX = x.filter(isSelected), selectedY = y.filter(isSelected);
    const zX = (mean(selectedX) - meanX) / sdX, zY = (mean(selectedY) - meanY) / sdY;

    const [left, right] = layOutBoxes(width, 0.66, 0.34);
    const plot = createScatterPlot(left, inputs, xLimits, yLimits);
    plot.drawBar(cutoff, xLimits[isUpperTail ? 1 : 0], ...yLimits, makeFill(RED, 0.08));
    plot.drawLine(() => meanY, makeStroke(GREY, 1));
    const equallyExtreme = (value) => meanY + (r < 0 ? -1 : 1) * sdY * (value - meanX) / sdX;
    plot.drawLine(equallyExtreme, makeDashedStroke(GREY));
    plot.drawLine(predict, makeStroke(TEXT_COLOUR));
    plot.drawPoints(x, y, makeDotStyle(BLUE, 6, 0.5));
    plot.drawPoints(selectedX, selectedY, makeDotStyle(RED, 7));

    const bars = new Plot(
      right,
      { limits: [-0.5, 1.5], ticks: [[0, "predictor"], [1, "response"]] },
      { name: "mean z-score", limits: [-maxZScore, maxZScore] },
    );
    [zX, zY].forEach((z, i) => bars.drawBar(i - 0.35, i + 0.35, 0, z, makeFill(RED)));
    bars.drawLine(() => 0, makeStroke(GREY, 1));

    const cases = selectedX.length === 1 ? "The red case" : `The ${selectedX.length} red cases`;
    return {
      plots: [plot, bars],
      legend: [
        renderLegendEntry(makeStroke(TEXT_COLOUR), "least squares line"),
        renderLegendEntry(makeDashedStroke(GREY), "as extreme in y as in x"),
      ],
      caption: `${cases}, in standard deviations from the mean: ${describeZScore(zX)} in ` +
        `${inputs.xName}, and ${describeZScore(zY)} in ${inputs.yName}. Drag the ring sideways.`,
      numbers: { cutoff, count: selectedX.length, zX, zY },
      dragTargets: [{
        x: cutoff,
        y: padRange(y, 0.04)[0],
        isHorizontal: true,
        label: "Cut-off",
        text: formatSignificant(cutoff),
        move: (toX) => state.cutoff = clamp(toX, padRange(x, 0)),
      }],
    };
  }

  return { state, controls: [], draw };
}
