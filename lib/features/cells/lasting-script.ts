import { type ImportDeclaration, type ModuleDeclaration, type Node, parse, type Pattern, type Statement } from "acorn";

/**
 * Rewrites a JavaScript cell as an expression that may await, that resolves to the cell's last expression, and whose
 * top-level declarations assign the globals in `names`, so that they last and can be declared again.
 */
export function lastingScript(source: string): { code: string; names: string[] } {
  const options = { allowAwaitOutsideFunction: true, allowImportExportEverywhere: true };
  const { body } = parse(source, { ecmaVersion: "latest", ...options });
  const text = ({ start, end }: Node) => source.slice(start, end);
  const names: string[] = [];
  const hoisted: string[] = [];

  function rewritten(node: Statement | ModuleDeclaration): string {
    switch (node.type) {
      case "VariableDeclaration":
        if (node.kind.endsWith("using")) return text(node);
        names.push(...node.declarations.flatMap(({ id }) => namesIn(id)));
        return node.declarations.map((each) => `(${text(each)}${each.init ? "" : " = undefined"})`).join(";");
      case "FunctionDeclaration": {
        names.push(node.id.name);
        // Without a name of its own, its calls to itself follow a later cell's new version.
        const nameless = source.slice(node.start, node.id.start) + source.slice(node.id.end, node.end);
        hoisted.push(`${node.id.name} = ${nameless}`);
        return "";
      }
      case "ClassDeclaration":
        names.push(node.id.name);
        return `${node.id.name} = ${text(node)}`;
      case "ImportDeclaration":
        names.push(...node.specifiers.map(({ local }) => local.name));
        return dynamicImport(node, text);
      case "ExportNamedDeclaration":
        return node.declaration ? rewritten(node.declaration) : "";
      default:
        return node === body.at(-1) && node.type === "ExpressionStatement" ? `return ${text(node)}` : text(node);
    }
  }

  const statements = body.map(rewritten);
  return { code: `(async () => {${[...hoisted, ...statements].join(";\n")}\n})()`, names };
}

function dynamicImport({ source, specifiers, attributes }: ImportDeclaration, text: (node: Node) => string): string {
  const options = attributes.length > 0 ? `, { with: { ${attributes.map(text).join(", ")} } }` : "";
  const module = `(await import(${text(source)}${options}))`;
  const assignments = specifiers.map((each) => {
    if (each.type === "ImportNamespaceSpecifier") return `${each.local.name} = ${module}`;
    return `({ ${each.type === "ImportSpecifier" ? text(each.imported) : "default"}: ${each.local.name} } = ${module})`;
  });
  return assignments.join(";") || module;
}

function namesIn(pattern: Pattern | null): string[] {
  switch (pattern?.type) {
    case "Identifier":
      return [pattern.name];
    case "ObjectPattern":
      return pattern.properties.flatMap((each) => namesIn(each.type === "Property" ? each.value : each));
    case "ArrayPattern":
      return pattern.elements.flatMap(namesIn);
    case "RestElement":
      return namesIn(pattern.argument);
    case "AssignmentPattern":
      return namesIn(pattern.left);
    default:
      return [];
  }
}
