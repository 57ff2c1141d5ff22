/**
 * The words that run a command on a kernel which hands every file that starts with `magic` to `interpreter`. Only that
 * command and its children see the rule. It needs Linux 6.7.
 */
export function withFormat({ magic, mask = "", interpreter }) {
  const folder = "/proc/sys/fs/binfmt_misc";
  const script = `mount -t binfmt_misc none ${folder} && printf %s "$0" > ${folder}/register && exec "$@"`;
  return ["unshare", "--map-root-user", "--mount", "sh", "-c", script, `:test:M::${magic}:${mask}:${interpreter}:`];
}
