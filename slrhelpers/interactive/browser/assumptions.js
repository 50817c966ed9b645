// Name the assumption that fails in freshly simulated residuals, and keep the score.
import { createNormalSampler, fitLine, padRange, repeat, sumOfSquares } from "./numbers.js";
import {
  BLUE,
  layOutBoxes,
  makeDashedStroke,
  makeDotStyle,
  makeStroke,
  Plot,
  TEXT_COLOUR,
} from "./plot.js";

const normal = createNormalSampler();

// `simulateErrors` takes x, from 0 to 1, in the order of collection.
const FAILURES = {
  "Linearity": {
    simulateErrors: (x) => x.map((value) => 6 * (value - 0.5) ** 2 + 0.35 * normal()),
    explanation: "Against x, the residuals follow a curve.",
  },
  "Constant variance": {
    simulateErrors: (x) => x.map((value) => (0.12 + value) * normal()),
    explanation:
      "Against x, the residuals fan out: their spread changes from one side to the other.",
  },
  "Independence": {
    simulateErrors(x) {
      let last = 2 * normal();
      return x.map(() => last = 0.92 * last + normal());
    },
    explanation: "In time order, the residuals wander: each is close to the one before.",
  },
  "Normality": {
    simulateErrors: (x) => x.map(() => Math.log(1 - Math.random())),
    explanation: "The QQ plot bends like a bow, so the residuals are skewed.",
  },
  "None fails": {
    simulateErrors: (x) => x.map(normal),
    explanation:
      "The band is even, the order shows no runs, and the QQ plot wobbles only by chance.",
  },
};

export function createFigure(inputs) {
  const { quantiles } = inputs, names = Object.keys(FAILURES);
  const state = { ...inputs.first, answer: null, correctCount: 0, attemptCount: 0, streak: 0 };

  function showNextRound() {
    const failure = names[Math.floor(Math.random() * names.length)];
    const x = quantiles.map(Math.random), [mirror, sign] = repeat(2, () => Math.random() < 0.5);
    const y = FAILURES[failure].simulateErrors(mirror ? x.map((value) => 1 - value) : x);
    Object.assign(state, { failure, x, y: y.map((value) => sign ? value : -value), answer: null });
  }

  function submitAnswer(name) {
    state.answer = name;
    state.attemptCount++;
    if (name === state.failure) {
      state.correctCount++;
      state.streak++;
    } else {
      state.streak = 0;
    }
  }

  function draw(width) {
    const { x, y, failure, answer, correctCount, attemptCount } = state, fit = fitLine(x, y);
    const sigma = Math.sqrt(sumOfSquares(fit.residuals) / (x.length - 2));
    const residuals = fit.residuals.map((value) => value / sigma), time = x.map((_, i) => i + 1);
    const maxResidual = 1.1 * Math.max(...residuals.map(Math.abs));
    const yAxis = { name: "residual", limits: [-maxResidual, maxResidual], ticks: [[0, "0"]] };
    const views = [
      ["Against x", "x", x, residuals],
      ["In time order", "time", time, residuals],
      ["QQ plot", "normal quantile", quantiles, [...residuals].sort((a, b) => a - b)],
    ];
    const plots = layOutBoxes(width, 1 / 3, 1 / 3, 1 / 3).map((box, i) => {
      const [title, name, positions, heights] = views[i];
      const plot = new Plot(
        box,
        { name, limits: padRange(positions, 0.05), ticks: [] },
        yAxis,
        title,
      );
      plot.drawLine((value) => positions === quantiles ? value : 0, makeDashedStroke(TEXT_COLOUR));
      if (positions === time) plot.drawCurve(positions, heights, makeStroke(BLUE, 1, 0.5));
      plot.drawPoints(positions, heights, makeDotStyle(BLUE, 5));
      return plot;
    });

    let caption = "Which assumption fails in these simulated residuals? " +
      "Look for a curve or a fan, then for runs in time, and last for a bent QQ plot.";
    if (answer) {
      const verdict = answer === failure ? "Right." : `No, the answer is “${failure}”.`;
      caption = `${verdict} ${FAILURES[failure].explanation}`;
    }
    if (attemptCount) {
      caption += ` Score: ${correctCount} of ${attemptCount}. In a row: ${state.streak}.`;
    }
    return { plots, caption, numbers: { x, residuals, failure } };
  }

  const controls = names.map((name) => ({
    label: name,
    onPress: () => submitAnswer(name),
    isPressed: () => state.answer === name,
    isDisabled: () => state.answer !== null,
  }));
  controls.push({
    label: "Next plots",
    onPress: showNextRound,
    isDisabled: () => state.answer === null,
  });
  return { state, controls, draw };
}
