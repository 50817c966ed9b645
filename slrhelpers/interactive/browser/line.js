// Drag a line by two handles, and watch its squared residuals.
import {
  fitLine,
  formatSignificant,
  formatSumOfSquares,
  padRange,
  sumOfSquares,
} from "./numbers.js";
import {
  createBarChart,
  createScatterPlot,
  GREEN,
  GREY,
  layOutBoxes,
  makeDashedStroke,
  makeStroke,
  RED,
  renderLegendEntry,
  TEXT_COLOUR,
} from "./plot.js";

export function createFigure(inputs) {
  const { x, y } = inputs, best = fitLine(x, y), ends = padRange(x, -0.05);
  const xLimits = padRange(x, 0.12), yLimits = padRange([...y, ...ends.map(best.predict)], 0.15);
  const createInitialState = () => ({ heights: [inputs.height, inputs.height], showBest: false });
  const state = createInitialState();

  function draw(width) {
    const [left, right] = layOutBoxes(width, 0.74, 0.26), { heights } = state;
    const slope = (heights[1] - heights[0]) / (ends[1] - ends[0]);
    const predict = (value) => heights[0] + slope * (value - ends[0]);
    const rss = sumOfSquares(y.map((value, i) => value - predict(x[i])));

    const plot = createScatterPlot(left, inputs, xLimits, yLimits);
    // Where the points lie almost on a line, a pixel can be worth more than 1% of the RSS.
    const overlapsBestLine = ends.every((end) =>
      Math.abs(plot.toPixelY(predict(end)) - plot.toPixelY(best.predict(end))) <= 1.01
    );
    const isBestLine = rss <= 1.01 * best.rss || overlapsBestLine;
    plot.drawResiduals(x, y, predict);
    plot.drawLine(predict, makeStroke(TEXT_COLOUR));
    if (state.showBest) plot.drawLine(best.predict, makeDashedStroke(GREEN));
    plot.drawPoints(x, y);

    const describeLine = (line, b1) =>
      `intercept ${formatSignificant(line(0), 4)} and slope ${formatSignificant(b1)}`;
    let caption = `Your line has ${describeLine(predict, slope)}. Its RSS is ${
      formatSumOfSquares(rss)
    }. `;
    caption += isBestLine
      ? "You have all but reached the best line!"
      : "Drag the two rings to lower it.";
    if (state.showBest) caption += ` The best line has ${describeLine(best.predict, best.slope)}.`;
    const bars = [["yours", rss, isBestLine ? GREEN : RED], ["best", best.rss, GREY]];
    return {
      plots: [plot, createBarChart(right, "RSS", 1.5 * best.tss, bars)],
      legend: [
        renderLegendEntry(makeStroke(TEXT_COLOUR), "your line"),
        state.showBest ? renderLegendEntry(makeDashedStroke(GREEN), "best line") : "",
      ],
      caption,
      numbers: { intercept: predict(0), slope, rss, leastRss: best.rss, isBestLine },
      dragTargets: ["Left", "Right"].map((side, i) => ({
        x: ends[i],
        y: heights[i],
        isVertical: true,
        label: `${side} end of your line`,
        text: formatSignificant(heights[i]),
        move: (_, height) => heights[i] = height,
      })),
    };
  }

  const controls = [
    {
      label: "Show the best line",
      onPress: () => state.showBest = !state.showBest,
      isPressed: () => state.showBest,
    },
    { label: "Start again", onPress: () => Object.assign(state, createInitialState()) },
  ];
  return { state, controls, draw };
}
