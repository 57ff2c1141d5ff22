/** A notebook's text, as Jupyter writes it. */
export const notebookOf = (cells, nbformat_minor = 5) =>
  `${
    JSON.stringify({ cells, metadata: { language_info: { name: "python" } }, nbformat: 4, nbformat_minor }, null, 1)
  }\n`;

const linesOf = (text) => text.split(/(?<=\n)/).filter(Boolean);

export const code = (id, source, ...outputs) => (
  {
    cell_type: "code",
    execution_count: outputs.length > 0 ? 1 : null,
    id,
    metadata: {},
    outputs,
    source: linesOf(source),
  }
);

export const markdown = (id, source) => ({ cell_type: "markdown", id, metadata: {}, source: linesOf(source) });

export const display = (data) => ({ data, metadata: {}, output_type: "display_data" });
