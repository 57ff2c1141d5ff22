import process from "node:process";

/** Words to put ahead of a command, so that file permissions hold for it even when the tests run as root. */
export const UNPRIVILEGED = process.getuid() === 0
  ? ["setpriv", "--bounding-set=-dac_override,-dac_read_search,-fowner", "--inh-caps=-all"]
  : [];
