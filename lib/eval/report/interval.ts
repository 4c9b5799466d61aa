/** The normal quantile for 95% confidence. */
const Z = 1.959964;

/** The Wilson score interval of a proportion. Unlike the normal approximation, it holds up for few cases and at 0 or 1. */
export function wilsonInterval(successes: number, trials: number): [low: number, high: number] {
  if (trials === 0) return [0, 1];
  const centre = (successes + Z ** 2 / 2) / (trials + Z ** 2);
  const margin = (Z * Math.sqrt((successes * (trials - successes)) / trials + Z ** 2 / 4)) / (trials + Z ** 2);
  const rounded = (share: number) => Math.abs(Number(share.toFixed(4)));
  return [rounded(centre - margin), rounded(centre + margin)];
}
