// Arithmetic and number formatting that the figures share.

export const sum = (values) => values.reduce((total, value) => total + value, 0);
export const mean = (values) => sum(values) / values.length;
export const sumOfSquares = (values) => sum(values.map((value) => value * value));
export const clamp = (value, [low, high]) => Math.min(Math.max(value, low), high);
export const repeat = (count, make) => Array.from({ length: count }, (_, i) => make(i));

/** Return the range of `values`, widened at each end by `margin` times its length. */
export function padRange(values, margin) {
  const low = Math.min(...values), high = Math.max(...values);
  const extra = margin * (high - low || 1);
  return [low - extra, high + extra];
}

/** Fit by least squares. Deviations from the means stay exact when x is a timestamp. */
export function fitLine(x, y) {
  const meanX = mean(x), meanY = mean(y);
  let sxx = 0, sxy = 0, tss = 0;
  for (let i = 0; i < x.length; i++) {
    sxx += (x[i] - meanX) ** 2;
    sxy += (x[i] - meanX) * (y[i] - meanY);
    tss += (y[i] - meanY) ** 2;
  }
  const slope = sxy / sxx;
  const predict = (value) => meanY + slope * (value - meanX);
  const residuals = y.map((value, i) => value - predict(x[i]));
  const rss = sumOfSquares(residuals);
  const r = sxy / Math.sqrt(sxx * tss);
  const standardError = Math.sqrt(rss / (x.length - 2) / sxx);
  return { meanX, meanY, slope, predict, residuals, rss, tss, r, standardError };
}

/** Return a function that samples the standard normal, by the Box-Muller transform. */
export function createNormalSampler(uniform = Math.random) {
  return () => Math.sqrt(-2 * Math.log(1 - uniform())) * Math.cos(2 * Math.PI * uniform());
}

/** Return a repeatable Math.random: a counter, scrambled by MurmurHash3's finalizer. */
export function createSeededRandom(seed) {
  return () => {
    seed = (seed + 0x9e3779b9) | 0;
    let bits = Math.imul(seed ^ (seed >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32;
  };
}

/** Format `value`. Thousands separators start at 10,000, so that a year has none. */
export function formatSignificant(value, digits = 3) {
  if (!Number.isFinite(value)) return "undefined";
  const rounded = Number(value.toPrecision(digits)), size = Math.abs(rounded);
  const plain = size === 0 || (size >= 1e-5 && size < 1e10);
  const text = plain ? String(rounded) : rounded.toExponential();
  const grouped = text.replace(/^-?\d{5,}/, (whole) => whole.replace(/\B(?=(\d{3})+$)/g, ","));
  return grouped.replace("-", "−");
}

export const formatFixed = (value, decimals = 2) =>
  Number.isFinite(value)
    ? Number(value.toFixed(decimals)).toFixed(decimals).replace("-", "−")
    : "undefined";

/** Format `value` as an integer, unless it is small or very large. */
export const formatSumOfSquares = (value) =>
  value >= 100 && value < 1e10
    ? Math.round(value).toLocaleString("en-US")
    : formatSignificant(value);
