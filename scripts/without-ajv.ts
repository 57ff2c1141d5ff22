import { readFileSync } from "node:fs";

export interface Builder {
  onLoad(where: { filter: RegExp }, load: (module: { path: string }) => object): void;
}

const OURS = "import { CfWorkerJsonSchemaValidator as AjvJsonSchemaValidator } from \"./validators/cfWorker.mjs\";";

const THEIRS = /^import .*ajvProvider.*$/m;

/** A bundler plugin. Each MCP package carries ajv as its default validator, which needs eval and is never used. */
export const withoutAjv = {
  name: "without-ajv",
  setup(build: Builder) {
    const changed = (path: string) =>
      new Error(`Cannot leave ajv out: "${path}" has changed; update scripts/without-ajv.ts`);
    build.onLoad({ filter: /@modelcontextprotocol[\\/]\w+[\\/]dist[\\/]shimsNode\.mjs$/ }, ({ path }) => {
      const source = readFileSync(path, "utf8");
      if (!THEIRS.test(source)) throw changed(path);
      return { contents: source.replace(THEIRS, OURS), loader: "js" };
    });
    build.onLoad({ filter: /@modelcontextprotocol[\\/].*ajvProvider/ }, ({ path }) => {
      throw changed(path);
    });
  },
};
