const BARS = "▁▂▃▄▅▆▇█";
const WIDTH = 40;

/** Losses as one line of bars. When there are many, each bar is the mean of a few. */
export function lossCurve(losses: readonly number[]): string {
  const width = Math.min(WIDTH, losses.length);
  const edge = (bar: number) => Math.floor(bar * losses.length / width);
  const means = Array.from({ length: width }, (_, bar) => {
    const group = losses.slice(edge(bar), edge(bar + 1));
    return group.reduce((sum, loss) => sum + loss) / group.length;
  });
  const lowest = Math.min(...means);
  const range = Math.max(...means) - lowest || 1;
  return means.map((mean) => BARS[Math.round((mean - lowest) / range * (BARS.length - 1))]).join("");
}
