// A project with every awkward kind of file, and commands drawn by chance that turn it over.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, lstatSync, mkdtempSync, readdirSync, readFileSync, readlinkSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { tempWorld } from "../../support/world.ts";

const SETUP = `
  make() { mkdir -p "$(dirname "$1")"; echo "the only $1" > "$1"; }
  for name in a b src/c src/d src/deep/e docs/f; do make $name; done
  printf 'data/\\n.env\\n' > .gitignore; git init -q; git add -A; git -c user.name=T -c user.email=t@example.invalid commit -qm Start
  for name in .env data/g data/raw/h loose nested/i nested/.git/HEAD ../outside/j ../outside/album/k \\
    ../outside/album/.git/HEAD "$FAR/l" "$FAR/box/m"; do make "$name"; done
  ln -s src/c link; ln -s ../outside door; ln loose twin; mkdir empty`;
const LARGE = "echo large > data/large; truncate -s 33M data/large";
/** A file beyond what is copied, a folder of packages too full to watch, and a program that changes that as npm does. */
const UNCOPIED = `
  echo huge > data/huge; truncate -s 97M data/huge; echo node_modules >> .gitignore
  for name in one/index.js two/lib/index.js; do make node_modules/$name; done
  mkdir node_modules/filler ../bin; (cd node_modules/filler; seq 2001 | xargs touch)
  echo 'mkdir -p node_modules/one node_modules/$2; cd node_modules; rm -rf two
    echo $2 | tee $2/index.js one/next >> .package-lock.json; mv one/next one/index.js' > ../bin/npm; chmod +x ../bin/npm`;

/** `far` is on another file system, where the machine has one. */
export function upheavalWorld({ withLarge, withUncopied }) {
  const world = tempWorld();
  const far = mkdtempSync(join(existsSync("/dev/shm") ? "/dev/shm" : world.root, "mercury-test-"));
  execFileSync("sh", ["-ec", `${SETUP}\n${withLarge ? LARGE : ""}\n${withUncopied ? UNCOPIED : ""}\nsleep 0.03`], {
    cwd: world.project,
    env: { ...world.env, FAR: far },
  });
  if (withUncopied) world.env.PATH = `${world.path("../bin")}:${world.env.PATH}`;
  return {
    ...world,
    withUncopied,
    outsides: [world.path("../outside"), far],
    async [Symbol.asyncDispose]() {
      rmSync(far, { recursive: true, force: true });
      await world[Symbol.asyncDispose]();
    },
  };
}

const digests = new Map();
function digestOf(path, { size, ino, ctimeMs }) {
  if (size < 1e6) return readFileSync(path, "latin1");
  const key = `${ino} ${ctimeMs}`;
  if (!digests.has(key)) digests.set(key, createHash("md5").update(readFileSync(path)).digest("hex"));
  return digests.get(key);
}

/** Every path beneath a folder with what it holds. Only the folder's own `.git` is left out. */
export function survey(top, folder = top, found = {}) {
  for (const name of existsSync(folder) ? readdirSync(folder).sort() : []) {
    const path = join(folder, name);
    if (path === join(top, ".git")) continue;
    const stats = lstatSync(path);
    if (stats.isSymbolicLink()) found[path] = { link: readlinkSync(path) };
    else if (stats.isFile()) {
      found[path] = { mode: stats.mode, bytes: digestOf(path, stats), size: stats.size };
    } else survey(top, path, Object.assign(found, { [path]: { mode: stats.mode, isFolder: true } }));
  }
  return found;
}

/** A command that suits the files as they are. `pick` chooses from a list, and `mayTake` among the paths outside. */
export function drawCommand(world, pick, unique, { mayTake, isHidden, isKilled }) {
  const inside = survey(world.project);
  const outside = Object.assign({}, ...world.outsides.map((folder) => survey(folder)));
  for (const path of Object.keys(outside)) if (!mayTake(path)) delete outside[path];
  const paths = (all, fits = () => true) =>
    Object.keys(all).filter((path) => !/\/(\.git|node_modules)(\/|$|ignore)/.test(path) && fits(all[path], path));
  const any = (fits) => pick(paths(inside, fits));
  // What lies inside a repository's own folder has no backup, and a kill ends the hold on a file that was not copied.
  const mustStay = (path) => path.endsWith("/.git") || (isKilled && inside[path].size > 9e7);
  const mayGo = (_, path) => !Object.keys(inside).some((each) => `${each}/`.startsWith(`${path}/`) && mustStay(each));
  const isSmall = (entry) => entry.size < 1e6;
  const isLarge = ({ size }) => size > 1e6 && size < 9e7;
  const apart = (one) => (_, path) => !`${path}/`.startsWith(`${one}/`) && !one.startsWith(`${path}/`);
  const fresh = (one = "\0") =>
    join(pick([world.project, ...paths(inside, (entry, path) => entry.isFolder && apart(one)(entry, path))]), unique);
  const one = any() ?? "undefined";

  const command = pick([
    () => `mv ${one} ${fresh(one)}`,
    () => `mv ${one} ${fresh(one)}`,
    () => `mv ${one} ${any((entry, path) => entry.isFolder && apart(one)(entry, path))}/`,
    () => `mv ${pick(paths(outside))} ${fresh()}`,
    () => `mv ${pick(paths(outside))} ${world.project}`,
    () => `mv ${pick(paths(outside, isSmall))} ${any(isSmall)}`,
    () => `mv ${any(mayGo)} ${pick(world.outsides)}/${unique}`,
    () => `mv ${any(isSmall)} ${any(isSmall)}`,
    (other = any(apart(one))) => `mv ${one} ${one}.t && mv ${other} ${one} && mv ${one}.t ${other}`,
    () => `mv ${one} ${one}.t && mkdir ${one} && mv ${one}.t ${one}/${unique}`,
    (file = any(isSmall)) => `mv ${file} ${dirname(file)}/${unique} && echo ${unique} >> ${dirname(file)}/${unique}`,
    (folder = any((entry, path) => entry.isFolder && mayGo(entry, path))) =>
      `mkdir ${folder}.${unique} && mv ${folder}/* ${folder}.${unique}/ && rm -r ${folder}`,
    () => `cp -R ${one} ${fresh(one)}`,
    () => `cp -p ${pick(paths(outside, isSmall))} ${fresh()}`,
    () => `rm -r ${any(mayGo)}`,
    () => `echo ${unique} >> ${any(isSmall)}`,
    () => `sed -i s/only/${unique}/ ${any(isSmall)}`,
    (path = fresh()) => `mkdir -p ${path}/sub && echo ${unique} > ${path}/sub/new`,
    () => `chmod ${pick([700, 750, 755])} ${any(({ link }) => !link)}`,
    () => `ln -s ${one} ${fresh()}`,
    (file = any(isLarge)) =>
      `touch -r ${file} ../.time && printf ${unique} | dd of=${file} conv=notrunc && touch -r ../.time ${file}`,
    () => `mv ${any(isSmall)} ${any((entry, path) => entry.size > 1e6 && mayGo(entry, path))}`,
    ...world.withUncopied ? [() => `rm ${any((entry, path) => entry.size > 9e7 && mayGo(entry, path))}`] : [],
    ...world.withUncopied && !isHidden ? [() => `npm install ${unique}`, () => "rm -rf node_modules"] : [],
  ])();
  return command.includes("undefined") ? `echo ${unique} > ${fresh()}` : command;
}
