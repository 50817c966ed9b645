// Guess a scatter plot's correlation, then see the truth and the score.
import { createNormalSampler, fitLine, formatFixed, padRange, repeat, sum } from "./numbers.js";
import { layOutBoxes, makeDashedStroke, Plot, TEXT_COLOUR } from "./plot.js";

const MAX_CLOSE_ERROR = 0.1, POINT_COUNT = 60;

export function createFigure(inputs) {
  const state = { data: inputs, guess: 0, isChecked: false, guessErrors: [] };
  const getCorrelation = () => Number(fitLine(state.data.x, state.data.y).r.toFixed(2));
  const isClose = (guessError) => guessError < MAX_CLOSE_ERROR + 1e-9;

  function showNextPlot() {
    const normal = createNormalSampler(),
      rho = 1.96 * Math.random() - 0.98,
      x = repeat(POINT_COUNT, normal);
    const y = x.map((value) => rho * value + Math.sqrt(1 - rho ** 2) * normal());
    const data = { x, y, xName: "x (simulated)", yName: "y (simulated)" };
    Object.assign(state, { data, guess: 0, isChecked: false });
  }

  function checkGuess() {
    state.guessErrors.push(Math.abs(state.guess - getCorrelation()));
    state.isChecked = true;
  }

  function draw(width) {
    const { data: { x, y, xName, yName }, guess, isChecked, guessErrors } = state;
    // A stretched plot makes a correlation hard to estimate.
    const [box] = layOutBoxes(width, 1), side = Math.min(width, 320);
    const plot = new Plot(
      { ...box, left: (width - side) / 2, width: side },
      { name: xName, limits: padRange(x, 0.08) },
      { name: yName, limits: padRange(y, 0.08) },
    );
    if (isChecked) plot.drawLine(fitLine(x, y).predict, makeDashedStroke(TEXT_COLOUR));
    plot.drawPoints(x, y);

    let caption = "What is the correlation? Set your guess, then check it.";
    if (isChecked) {
      const verdict = isClose(guessErrors.at(-1)) ? "Close!" : "Not quite.";
      caption = `${verdict} r is ${formatFixed(getCorrelation())}, and you guessed ${
        formatFixed(guess)
      }.`;
    }
    if (guessErrors.length) {
      const streak = guessErrors.length - 1 - guessErrors.findLastIndex((error) => !isClose(error));
      caption +=
        ` Score: ${
          guessErrors.filter(isClose).length
        } of ${guessErrors.length} within ${MAX_CLOSE_ERROR}. ` +
        `In a row: ${streak}. Your average miss is ${
          formatFixed(sum(guessErrors) / guessErrors.length)
        }.`;
    }
    return { plots: [plot], caption, numbers: { x, y } };
  }

  const controls = [
    {
      name: "guess",
      label: "Your guess",
      min: -1,
      max: 1,
      step: 0.05,
      format: formatFixed,
      isDisabled: () => state.isChecked,
    },
    {
      label: () => state.isChecked ? "Next plot" : "Check my guess",
      onPress: () => state.isChecked ? showNextPlot() : checkGuess(),
    },
  ];
  return { state, controls, draw };
}
