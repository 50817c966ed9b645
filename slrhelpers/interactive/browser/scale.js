// Slide each axis from its own scale to a logarithmic one, and watch the residuals.
import { fitLine, formatSignificant, mean, padRange, repeat } from "./numbers.js";
import {
  computeTicks,
  labelTicks,
  layOutBoxes,
  makeDashedStroke,
  makeStroke,
  Plot,
  RED,
  renderLegendEntry,
  TEXT_COLOUR,
} from "./plot.js";

/** Box and Cox's powers lead smoothly from the values themselves, at 0, to their logs, at 100. */
function createAxis(name, values, percent) {
  const power = 1 - percent / 100;
  const transform = (v) => power === 1 ? v : power ? (v ** power - 1) / power : Math.log(v);
  const [low, high] = padRange(values, 0), transformed = values.map(transform);
  let ticks = computeTicks(padRange(values, 0.05)).filter((value) => value > 0 || !percent);
  if (percent >= 50 && high > 10 * low) {
    const first = Math.floor(Math.log10(low)), steps = high > 1e4 * low ? [1] : [1, 2, 5];
    const decades = repeat(Math.ceil(Math.log10(high)) - first + 1, (i) => 10 ** (first + i));
    ticks = decades.flatMap((decade) => steps.map((step) => step * decade));
  }
  return {
    name: percent === 100 ? `${name} (log scale)` : name,
    term: percent ? `log(${name})` : name,
    limits: padRange(transformed, 0.05),
    ticks: labelTicks(ticks, transform),
    transformed,
  };
}

/** Return the means of neighbouring points, in up to five groups from left to right. */
function computeTrend(x, y) {
  const order = x.map((_, i) => i).sort((a, b) => x[a] - x[b]);
  const count = Math.min(5, Math.ceil(x.length / 3)), size = x.length / count;
  const groups = repeat(
    count,
    (i) => order.slice(Math.round(i * size), Math.round((i + 1) * size)),
  );
  return [x, y].map((values) => groups.map((group) => mean(group.map((i) => values[i]))));
}

export function createFigure(inputs) {
  const state = { x: 0, y: 0 };
  const cannotLog = (name) => inputs[name].some((value) => value <= 0);

  function draw(width) {
    const xAxis = createAxis(inputs.xName, inputs.x, state.x),
      yAxis = createAxis(inputs.yName, inputs.y, state.y);
    const fit = fitLine(xAxis.transformed, yAxis.transformed),
      [left, right] = layOutBoxes(width, 0.54, 0.46);
    const plot = new Plot(left, xAxis, yAxis, "The data");
    plot.drawPoints(xAxis.transformed, yAxis.transformed);
    plot.drawLine(fit.predict, makeStroke(TEXT_COLOUR));

    const maxResidual = Math.max(...fit.residuals.map(Math.abs), 1e-6 * Math.sqrt(fit.tss));
    const residualAxis = {
      name: "residual",
      limits: [-1.1 * maxResidual, 1.1 * maxResidual],
      ticks: [[0, "0"]],
    };
    const residualPlot = new Plot(right, xAxis, residualAxis, "Its residuals");
    residualPlot.drawLine(() => 0, makeDashedStroke(TEXT_COLOUR));
    residualPlot.drawPoints(xAxis.transformed, fit.residuals);
    residualPlot.drawCurve(...computeTrend(xAxis.transformed, fit.residuals), makeStroke(RED, 3));

    let caption = "This is part of the way to a log scale. Do the residuals form an even band yet?";
    if (state.x % 100 === 0 && state.y % 100 === 0) {
      caption =
        `Predicted ${yAxis.term} = ${formatSignificant(fit.predict(0), 5)} ${
          fit.slope < 0 ? "−" : "+"
        } ` +
        `${formatSignificant(Math.abs(fit.slope), 5)} × ${xAxis.term}.`;
    }
    for (const name of ["x", "y"].filter(cannotLog)) {
      caption += ` ${inputs[`${name}Name`]} has values of 0 or less, so it has no logarithm.`;
    }
    return {
      plots: [plot, residualPlot],
      legend: [
        renderLegendEntry(makeStroke(TEXT_COLOUR), "least squares line"),
        renderLegendEntry(makeStroke(RED, 3), "mean of nearby residuals"),
      ],
      caption,
      numbers: { intercept: fit.predict(0), slope: fit.slope, residuals: fit.residuals },
    };
  }

  const controls = Object.entries({ x: "Predictor", y: "Response" }).map(([name, role]) => ({
    name,
    label: `${role}'s scale`,
    min: 0,
    max: 100,
    step: 2,
    format: (percent) => ({ 0: "plain", 100: "log" })[percent] ?? `${percent}%`,
    isDisabled: () => cannotLog(name),
  }));
  return { state, controls, draw };
}
