import { statSync } from "node:fs";
import { join, resolve } from "node:path";
import { gitRoot, mainCheckout } from "./project.ts";
import { readText } from "./read-text.ts";

/** Returns a function that says which branch a checkout is on, without starting git. Nothing, when that is unknown. */
export function branchReader(root: string): () => string | undefined {
  const marker = join(root, ".git");
  // A `.git` file is followed only when its repository points back.
  const isLinked = mainCheckout(root) !== root;
  const head = join(isLinked ? resolve(root, readText(marker)!.replace(/^gitdir: /, "").trim()) : marker, "HEAD");
  return () => {
    try {
      // A repository that keeps its references in tables has a stand-in here, which begins with a dot.
      return statSync(head).isFile()
        ? /^ref: refs\/heads\/(?!\.)([^\s<>]{1,200})\s*$/.exec(readText(head)!)?.[1]
        : undefined;
    } catch {
      return undefined;
    }
  };
}

/** The branch of the checkout that holds a folder. */
export function branchAt(folder: string): string | undefined {
  const root = gitRoot(folder);
  return root && branchReader(root)();
}
