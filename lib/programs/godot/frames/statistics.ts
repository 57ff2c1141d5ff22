import type { Bitmap } from "../../../workspace/images/bitmap.ts";

export interface Grid {
  columns: number;
  rows: number;
}

export const rounded = (value: number, digits: number) => Number(value.toFixed(digits));

/** The mean red, green, blue and opacity of each cell of a grid, row by row. */
export function cellMeans({ width, height, data }: Bitmap, { columns, rows }: Grid): number[][][] {
  function meanOf(column: number, row: number): number[] {
    const [left, right] = [Math.floor(column * width / columns), Math.floor((column + 1) * width / columns)];
    const [top, bottom] = [Math.floor(row * height / rows), Math.floor((row + 1) * height / rows)];
    const sums = new Float64Array(4);
    for (let y = top; y < bottom; y++) {
      for (let at = (y * width + left) * 4; at < (y * width + right) * 4; at++) sums[at & 3]! += data[at]!;
    }
    return [...sums].map((sum) => rounded(sum / ((right - left) * (bottom - top)), 2));
  }
  return Array.from({ length: rows }, (_, row) => Array.from({ length: columns }, (_, column) => meanOf(column, row)));
}

/**
 * How alike the picture's brightness is to itself, shifted by 1 to `maxLag` pixels across and down. It runs from -1 to
 * 1, and a peak shows a pattern that repeats at that distance. It is null where the picture is flat.
 */
export function autocorrelation(bitmap: Bitmap, maxLag: number) {
  const { width, height } = bitmap;
  const light = centredBrightness(bitmap);

  function correlation(across: number, down: number): number | null {
    const shift = down * width + across;
    let [product, power, shiftedPower] = [0, 0, 0];
    for (let y = 0; y < height - down; y++) {
      for (let at = y * width, end = at + width - across; at < end; at++) {
        const here = light[at]!;
        const there = light[at + shift]!;
        product += here * there;
        power += here * here;
        shiftedPower += there * there;
      }
    }
    return power * shiftedPower === 0 ? null : rounded(product / Math.sqrt(power * shiftedPower), 4);
  }

  const lags = (side: number) => Array.from({ length: Math.min(maxLag, side - 1) }, (_, index) => index + 1);
  return { x: lags(width).map((lag) => correlation(lag, 0)), y: lags(height).map((lag) => correlation(0, lag)) };
}

/** Rec. 709 luma, less its mean. Whole weights keep the sum exact, so that a flat picture comes out as zeros. */
function centredBrightness({ width, height, data }: Bitmap): Float32Array {
  const light = new Float32Array(width * height);
  let sum = 0;
  for (let pixel = 0, at = 0; pixel < light.length; pixel++, at += 4) {
    sum += light[pixel] = 2126 * data[at]! + 7152 * data[at + 1]! + 722 * data[at + 2]!;
  }
  const mean = sum / light.length;
  return light.map((value) => value - mean);
}
