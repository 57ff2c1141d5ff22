// Programs that read files and print, with the options that make them do more.
import type { Judge, Table } from "../call.ts";
import { judgeOptions, reader } from "../file-tool.ts";
import { lastSegment, SOME_NAME } from "../values.ts";

/** For programs whose output is some of the lines of their input, so that a list of paths stays one. */
const passing = (judge: Judge, faithful: string, valued = ""): Judge => (call) => {
  judge(call);
  const options = call.options({ valued });
  const isFaithful = options.hasOnly(`${faithful} -0 -1 -2 -3 -4 -5 -6 -7 -8 -9`) && options.operands.length === 0;
  if (isFaithful && call.site.input.from !== "nothing") call.output = call.site.input.text;
};

/** Given folders, it prints the files in them that differ. */
const comparer = (judge: Judge): Judge => (call) => {
  judge(call);
  const options = call.options();
  if (!options.has("-q --brief")) {
    for (const path of options.operands) call.site.findings.printsBeneath(path, call.site);
  }
};

const LIST_OPTIONS = "-I --ignore --hide -w --width -T --tabsize --sort --time-style --format --block-size";

const ls: Judge = (call) => {
  reader({ reach: "names", here: true, valued: LIST_OPTIONS })(call);
  const options = call.options();
  const [operand = ".", ...others] = options.operands;
  if (!options.hasOnly("-1 -t -r -d -A -S") || others.length > 0) return;
  // It prints the path of a file, but bare names for a folder.
  if (!/^[/~]|\.\./.test(operand) || options.has("-d")) {
    const isListed = (file: string) =>
      call.resolve(lastSegment(file)) === file && (options.has("-A") || !lastSegment(file).startsWith("."));
    call.output = options.has("-d") ? operand : `./${call.site.findings.listed(isListed)}`;
  }
};

const jq: Judge = (call) => {
  const { args } = call;
  const isPair = (at: number) => /^--(arg|argjson|slurpfile|rawfile)$/.test(args[at] ?? "");
  call.reads(args.filter((_, at) => /^--(slurpfile|rawfile)$/.test(args[at - 2] ?? "")));
  const rest = args.filter((_, at) => !isPair(at) && !isPair(at - 1) && !isPair(at - 2));
  const operands = rest.filter((arg, at) => !/^-./.test(arg) && rest[at - 1] !== "--indent");
  const hasProgramFile = rest.some((arg) => /^(-[a-eg-zA-Z]*f|--from-file$)/.test(arg));
  if (!rest.some((arg) => /^--(json)?args$/.test(arg))) call.reads(operands.slice(hasProgramFile ? 0 : 1));
  call.readOnly = !/^\s*(import|include)\b/.test(operands[0] ?? "");
};

const yq: Judge = (call) => {
  call.readOnly = !call.args.some((arg) => /\b(load\w*|system)\s*\(/.test(arg));
  const options = judgeOptions(call, {
    valued: "-o -p -I --output-format",
    reads: "--from-file",
    acts: "-s --split-exp",
  });
  const operands = options.operands.filter((operand, at) => at > 0 || !/^(e|ea|eval|eval-all)$/.test(operand));
  const files = operands.length > 1 ? operands.slice(1) : operands.filter((operand) => /\.(ya?ml|json)$/.test(operand));
  call.reads(files);
  if (options.has("-i --inplace --in-place")) call.writes(files);
};

export const READERS: Table = {
  "cat": passing(reader(), ""),
  "head tail": passing(reader({ valued: "-n -c --lines --bytes --pid -s" }), "-n --lines", "-n --lines"),
  "sort": passing(
    reader({
      valued: "-k -t -S --key --field-separator --buffer-size --parallel",
      reads: "--random-source",
      readsListed: "--files0-from",
      writes: "-o --output",
      fills: "-T --temporary-directory",
      runs: "--compress-program",
    }),
    "-r -u -n -V -z",
  ),
  "uniq": passing(reader({ valued: "-f -s -w", secondIsOutput: true }), "-u -d"),
  "shuf": reader({ valued: "-n -i", writes: "-o --output", reads: "--random-source" }),
  "wc": (call) => {
    reader({ readsListed: "--files0-from", sums: true })(call);
    if (call.options().operands.length === 0) call.output = SOME_NAME;
  },
  "cut": reader({ valued: "-d -f -c -b --delimiter --fields --output-delimiter" }),
  "paste": reader({ valued: "-d --delimiters" }),
  "join": reader({ valued: "-t -e -o -1 -2 -j -a -v" }),
  "column": reader({ valued: "-s -o -c -N" }),
  "nl": reader({ valued: "-b -s -w -v -n -i" }),
  "tac rev fold fmt expand unexpand pr comm cmp tsort numfmt od hexdump hd strings zcat bzcat xzcat zstdcat": reader(),
  "readelf size otool colordiff cloc": reader({ acts: "--out --report-file --sql --extract-with", reach: "tree" }),
  "nm objdump": reader({ acts: "--plugin" }),
  "md5 md5sum shasum sha1sum sha224sum sha256sum sha384sum sha512sum b2sum cksum sum": reader({
    valued: "-a",
    sums: true,
  }),
  "base64 base32": reader({ valued: "-w -b", reads: "-i --input", writes: "-o --output" }),
  "xxd": reader({ valued: "-l -s -c -g -o -n -len -cols", secondIsOutput: true }),
  "iconv": reader({ valued: "-f -t --from-code --to-code", writes: "-o --output" }),
  "less more": (call) => {
    reader({ valued: "-p -P", writes: "-o -O --log-file --LOG-FILE", acts: "-k --lesskey-file --lesskey-src" })(call);
    if (call.args.some((arg) => arg.startsWith("+"))) call.readOnly = false;
  },
  "bat batcat": reader({ valued: "-l -r -H --language --line-range --style --theme", runs: "--pager" }),
  "diff diff3 sdiff": comparer(reader({
    reach: "tree",
    valued: "-U -C -I -x -W -L --label --exclude --ignore-matching-lines",
    reads: "-X --exclude-from --from-file --to-file",
    writes: "-o --output",
    runs: "--diff-program",
  })),
  "file": reader({
    sums: true,
    valued: "-F -e",
    reads: "-m --magic-file",
    readsListed: "-f --files-from",
    acts: "-C --compile",
  }),
  "tokei": reader({ reach: "names", here: true, valued: "-e -t -s -o" }),
  "ls dir vdir": ls,
  "eza exa lsd": reader({ reach: "names", here: true, valued: "-L -I --level --ignore-glob" }),
  "tree": reader({ reach: "names", here: true, valued: "-L -I -P --filelimit", writes: "-o", acts: "-R" }),
  "du": reader({ reach: "names", here: true, valued: "-d -t -B --max-depth --exclude", readsListed: "--files0-from" }),
  "stat": reader({ reach: "names", valued: "-c --format --printf" }),
  "namei getfacl lsattr": reader({ reach: "names" }),
  "bc": reader(),
  "jq gojq": jq,
  "yq": yq,
};
