import { Buffer } from "node:buffer";
import { PNG } from "pngjs";

export function redPng(width, height) {
  const png = new PNG({ width, height });
  png.data.fill(Buffer.from([255, 0, 0, 255]));
  return PNG.sync.write(png);
}

/** The PNGs in a request to the scripted model, decoded. `at` gives a pixel's colour, by fractions of the sides. */
export const picturesIn = ({ text }) =>
  [...text.matchAll(/"data":"(iVBOR[^"]+)"/g)].map(([, base64]) => {
    const { width, height, data } = PNG.sync.read(Buffer.from(base64, "base64"));
    const at = (x, y) => [
      ...data.subarray(4 * (Math.floor(y * height) * width + Math.floor(x * width))).subarray(0, 3),
    ];
    return { width, height, at };
  });
