// Drag any point, or one extra point, and watch the fit.
import { fitLine, formatFixed, formatSignificant, padRange } from "./numbers.js";
import {
  BLUE,
  createScatterPlot,
  layOutBoxes,
  makeDashedStroke,
  makeDotStyle,
  makeStroke,
  RED,
  renderLegendEntry,
} from "./plot.js";

export function createFigure(inputs) {
  const before = fitLine(inputs.x, inputs.y), extraIndex = inputs.x.length;
  const xLimits = padRange(inputs.x, 0.9), yLimits = padRange(inputs.y, 0.9);
  const createInitialState = () => ({
    x: [...inputs.x, inputs.extraPoint[0]],
    y: [...inputs.y, inputs.extraPoint[1]],
    selectedIndex: extraIndex,
  });
  const state = createInitialState();
  const formatIndex = (i) => i === extraIndex ? "extra" : `${i + 1}`;

  function draw(width) {
    const { x, y, selectedIndex } = state, after = fitLine(x, y);
    const plot = createScatterPlot(layOutBoxes(width, 1)[0], inputs, xLimits, yLimits);
    plot.drawLine(before.predict, makeDashedStroke(BLUE));
    if (Number.isFinite(after.slope)) plot.drawLine(after.predict, makeStroke(RED));
    plot.drawPoints(x.slice(0, extraIndex), y);
    plot.drawPoints(x.slice(extraIndex), y.slice(extraIndex), makeDotStyle(RED, 10, 1));

    const dragTargets = x.map((_, i) => ({
      x: x[i],
      y: y[i],
      move: (toX, toY) => [x[i], y[i], state.selectedIndex] = [toX, toY, i],
    }));
    dragTargets[selectedIndex].label = "The chosen point";
    dragTargets[selectedIndex].text = `${formatSignificant(x[selectedIndex], 4)} across, ${
      formatSignificant(y[selectedIndex], 4)
    } up`;
    return {
      plots: [plot],
      legend: [
        renderLegendEntry(makeDotStyle(RED), "the extra point"),
        renderLegendEntry(makeDashedStroke(BLUE), "line for the original data"),
        renderLegendEntry(makeStroke(RED), "line now"),
      ],
      caption:
        `The slope has gone from ${formatSignificant(before.slope)} to ${
          formatSignificant(after.slope)
        }, ` +
        `and R² from ${formatFixed(before.r ** 2)} to ${
          formatFixed(after.r ** 2)
        }. Drag any point.`,
      numbers: { x, y, slope: after.slope, rSquared: after.r ** 2 },
      dragTargets,
    };
  }

  const controls = [
    {
      name: "selectedIndex",
      label: "Point in the ring",
      min: 0,
      max: extraIndex,
      format: formatIndex,
    },
    { label: "Start again", onPress: () => Object.assign(state, createInitialState()) },
  ];
  return { state, controls, draw };
}
