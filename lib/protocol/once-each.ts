/** Passes each text on the first time that it comes, and drops its repeats. */
export function onceEach<Rest extends unknown[]>(
  pass: (text: string, ...rest: Rest) => void,
): (text: string, ...rest: Rest) => void {
  const seen = new Set<string>();
  return (text, ...rest) => {
    if (seen.has(text)) return;
    seen.add(text);
    pass(text, ...rest);
  };
}
