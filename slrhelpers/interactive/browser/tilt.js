// Tilt a line from the mean to the least squares line, and watch TSS become RSS.
import {
  clamp,
  fitLine,
  formatFixed,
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
  const { x, y } = inputs, best = fitLine(x, y), { meanY, tss } = best, end = padRange(x, 0.05)[1];
  const xLimits = padRange(x, 0.1), yLimits = padRange([...y, best.predict(end)], 0.08);
  const state = { tilt: 0 };

  function draw(width) {
    const { tilt } = state, predict = (value) => meanY + tilt / 100 * (best.predict(value) - meanY);
    const rss = sumOfSquares(y.map((value, i) => value - predict(x[i]))), share = 1 - rss / tss;
    const [main, side] = layOutBoxes(width, 0.66, 0.34),
      plot = createScatterPlot(main, inputs, xLimits, yLimits);
    plot.drawResiduals(x, y, predict, x.length <= 50);
    plot.drawLine(() => meanY, makeDashedStroke(GREY));
    plot.drawLine(predict, makeStroke(TEXT_COLOUR));
    plot.drawPoints(x, y);

    const bars = [["TSS", tss, GREY], [tilt < 100 ? "left over" : "RSS", rss, RED]];
    bars.push(["removed", tilt && tss - rss, GREEN]);
    let caption = `The squared misses add up to ${formatSumOfSquares(rss)}, ` +
      `which is ${formatFixed(100 * share, 1)}% less than TSS. Keep tilting.`;
    if (tilt === 0) {
      caption =
        `The line is flat, at the mean. Its squared misses add up to TSS, ${
          formatSumOfSquares(tss)
        }. ` +
        "Drag the ring to tilt it.";
    } else if (tilt === 100) {
      caption = `This is the least squares line, and what is left is RSS. ` +
        `R² = 1 − ${formatSumOfSquares(rss)} / ${formatSumOfSquares(tss)} = ${formatFixed(share)}.`;
    }
    const rise = best.predict(end) - meanY;
    const move = (_, height) => state.tilt = clamp(100 * (height - meanY) / rise || 0, [0, 100]);
    const text = `slope ${formatSignificant(tilt / 100 * best.slope)}`;
    return {
      plots: [plot, createBarChart(side, "sum of squares", tss, bars)],
      legend: [
        renderLegendEntry(makeDashedStroke(GREY), "the mean"),
        renderLegendEntry(makeStroke(TEXT_COLOUR), "your line"),
        renderLegendEntry(makeStroke(RED), "misses"),
      ],
      caption,
      numbers: { tss, rss, share },
      dragTargets: [{
        x: end,
        y: predict(end),
        isVertical: true,
        label: "Right end of the line",
        text,
        move,
      }],
    };
  }

  const format = (tilt) => `${Math.floor(tilt)}%`;
  return { state, controls: [{ name: "tilt", label: "Tilt", min: 0, max: 100, format }], draw };
}
