export const RED = [255, 0, 0, 255];
export const BLUE = [0, 0, 255, 255];
export const CLEAR = [0, 0, 0, 0];

/** A bitmap whose pixels come from `colorAt(x, y)`. */
export function paint(width, height, colorAt) {
  const pixels = Array.from({ length: width * height }, (_, at) => colorAt(at % width, Math.floor(at / width)));
  return { width, height, data: Uint8Array.from(pixels.flat()) };
}
