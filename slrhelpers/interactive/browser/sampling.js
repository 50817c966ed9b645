// Draw samples from a known line, and watch their slopes and confidence intervals.
import {
  createNormalSampler,
  createSeededRandom,
  fitLine,
  formatSignificant,
  mean,
  padRange,
  repeat,
  sumOfSquares,
} from "./numbers.js";
import {
  BLUE,
  computeTicks,
  createScatterPlot,
  GREY,
  labelTicks,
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

const BIN_COUNT = 41, MAX_SAMPLES = 200, MAX_SAMPLE_SIZE = 300;

export function createFigure(inputs) {
  const { xQuantiles, slope, slopeHalfRange } = inputs;
  const computeTrueMean = (x) => inputs.meanY + slope * (x - inputs.meanX);
  const normal = createNormalSampler(createSeededRandom(inputs.seed));
  // Kept from frame to frame, so that drawing one more sample leaves the earlier ones as they were.
  const drawErrors = () => repeat(MAX_SAMPLES, () => repeat(MAX_SAMPLE_SIZE, normal));
  const state = { ...inputs.settings, errors: drawErrors() };

  function interpolateQuantile(share) {
    const position = share * (xQuantiles.length - 1), below = Math.floor(position);
    return xQuantiles[below] +
      (position - below) * (xQuantiles[Math.ceil(position)] - xQuantiles[below]);
  }

  function draw(width) {
    const { samples, size, sigma, errors } = state;
    const x = repeat(size, (i) => interpolateQuantile(i / (size - 1)));
    const responses = repeat(
      samples,
      (i) => x.map((value, j) => computeTrueMean(value) + sigma * errors[i][j]),
    );
    const fits = responses.map((y) => fitLine(x, y)), slopes = fits.map((fit) => fit.slope);
    const intervals = fits.map((fit) =>
      [-1, 1].map((side) => fit.slope + side * inputs.tStar[size] * fit.standardError)
    );
    const coversTruth = intervals.map(([low, high]) => !sigma || (low <= slope && slope <= high));

    const [left, right] = layOutBoxes(width, 0.56, 0.44);
    const plot = createScatterPlot(left, inputs, padRange(x, 0.05), inputs.yLimits),
      [a, b] = plot.xLimits;
    plot.drawSegments(
      fits.map((fit) => [a, fit.predict(a), b, fit.predict(b)]),
      makeStroke(GREY, 0.6, 0.6),
    );
    plot.drawPoints(x, responses.at(-1), makeDotStyle(BLUE, 6));
    plot.drawLine(fits.at(-1).predict, makeStroke(BLUE, 2.5));
    plot.drawLine(computeTrueMean, makeDashedStroke(TEXT_COLOUR));

    // The scale stays put while it can, so that a narrower spread looks narrower.
    const shown = state.intervals ? intervals.flat() : slopes;
    const halfRange = 1.01 *
      Math.max(slopeHalfRange, ...shown.map((value) => Math.abs(value - slope)));
    const xAxis = { name: "fitted slope", limits: [slope - halfRange, slope + halfRange] };
    const summaryPlot = state.intervals
      ? createIntervalPlot(right, xAxis, intervals, coversTruth)
      : createHistogram(right, xAxis, slopes);
    summaryPlot.drawCurve([slope, slope], summaryPlot.yLimits, makeDashedStroke(TEXT_COLOUR));

    const centre = mean(slopes), coverCount = coversTruth.filter(Boolean).length;
    const deviation = Math.sqrt(sumOfSquares(slopes.map((s) => s - centre)) / (samples - 1));
    let caption = `${samples} simulated sample${samples > 1 ? "s" : ""} of ${size} points. `;
    if (state.intervals) {
      caption += `The 95% interval caught the true slope, ${formatSignificant(slope)}, ` +
        `in ${coverCount} of ${samples}: ${Math.round(100 * coverCount / samples)}%.`;
    } else if (samples > 1) {
      caption += `Their slopes have mean ${formatSignificant(centre)} ` +
        `and standard deviation ${formatSignificant(sigma && deviation, 2)}.`;
    } else caption += `Its slope is ${formatSignificant(centre)}.`;
    return {
      plots: [plot, summaryPlot],
      legend: [
        renderLegendEntry(makeDashedStroke(TEXT_COLOUR), "the truth"),
        renderLegendEntry(makeStroke(BLUE), "newest sample"),
        renderLegendEntry(makeStroke(GREY), "earlier samples"),
        state.intervals ? renderLegendEntry(makeStroke(RED, 4), "missed the truth") : "",
      ],
      caption,
      numbers: { x, y: responses.at(-1), slopes, intervals, coverCount },
    };
  }

  const controls = [
    { name: "samples", label: "Samples drawn", min: 1, max: MAX_SAMPLES },
    { name: "size", label: "Sample size", min: 10, max: MAX_SAMPLE_SIZE, step: 10 },
    {
      name: "sigma",
      label: "Sigma",
      min: 0,
      max: 60 * inputs.sigmaStep,
      step: inputs.sigmaStep,
      format: formatSignificant,
    },
    {
      label: "Show the intervals",
      onPress: () => state.intervals = !state.intervals,
      isPressed: () => state.intervals,
    },
    { label: "Draw new samples", onPress: () => state.errors = drawErrors() },
  ];
  return { state, controls, draw };
}

const makeCountAxis = (name, maxCount) => ({
  name,
  limits: [0, maxCount],
  ticks: labelTicks(computeTicks([0, Math.max(maxCount, 5)])),
  labelLength: 3,
});

function createHistogram(box, xAxis, slopes) {
  const [low, high] = xAxis.limits,
    step = (high - low) / BIN_COUNT,
    counts = repeat(BIN_COUNT, () => 0);
  for (const slope of slopes) counts[Math.floor((slope - low) / step)]++;
  const plot = new Plot(box, xAxis, makeCountAxis("samples", 1.08 * Math.max(...counts, 5)));
  counts.forEach((count, i) =>
    plot.drawBar(low + i * step, low + (i + 1) * step, 0, count, makeFill(GREY))
  );
  plot.drawCurve([slopes.at(-1), slopes.at(-1)], plot.yLimits, makeStroke(BLUE));
  return plot;
}

function createIntervalPlot(box, xAxis, intervals, coversTruth) {
  const yAxis = makeCountAxis("sample", intervals.length + 1);
  const plot = new Plot(box, { ...xAxis, name: "95% interval for the slope" }, yAxis);
  const segments = intervals.map(([low, high], i) => [low, i + 1, high, i + 1]);
  const width = Math.min(2, 120 / segments.length);
  plot.drawSegments(segments.filter((_, i) => coversTruth[i]), makeStroke(GREY, width));
  plot.drawSegments(segments.slice(-1), makeStroke(BLUE, width + 1));
  plot.drawSegments(segments.filter((_, i) => !coversTruth[i]), makeStroke(RED, width + 1.5));
  return plot;
}
