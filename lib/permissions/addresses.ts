// What kind of host a URL names. `URL` has already rewritten decimal, octal and hexadecimal addresses as dotted ones.

const METADATA_HOSTS = new Set([
  "169.254.169.254",
  "169.254.169.253",
  "169.254.170.2",
  "169.254.170.23",
  "100.100.100.200",
  "168.63.129.16",
  "192.0.0.192",
  "[fd00:ec2::254]",
  "[fd00:ec2::23]",
  "[fd20:ce::254]",
  "metadata",
  "metadata.goog",
  "metadata.google.internal",
  "metadata.tencentyun.com",
  "instance-data",
  "instance-data.ec2.internal",
]);

const PRIVATE_HOSTS = [
  /^(0|10|127)(\.\d+){3}$/,
  /^(169\.254|192\.168|172\.(1[6-9]|2\d|3[01])|100\.(6[4-9]|[7-9]\d|1[01]\d|12[0-7]))(\.\d+){2}$/,
  /^\[(::1?\]|f[cd]\w\w:|fe[89ab]\w:)/,
  /\.(localhost|local|internal|lan|home\.arpa)$/,
  /^[^.[]+$/,
];

/** The host of a URL, with an IPv4 address that is wrapped in IPv6 unwrapped. */
export function hostOf(url: string): string | undefined {
  if (!URL.canParse(url)) return undefined;
  const host = new URL(url).hostname.replace(/\.$/, "");
  const wrapped = /^\[(?:::ffff|64:ff9b:):(\w+):(\w+)\]$/.exec(host);
  if (!wrapped) return host || undefined;
  return wrapped.slice(1).map((half) => parseInt(half, 16)).flatMap((half) => [half >> 8, half & 255]).join(".");
}

/** Whether a cloud machine would answer there with its own credentials. */
export const isMetadataHost = (host: string): boolean => METADATA_HOSTS.has(host);

/** Whether a host is this machine, or on a private or link-local network. */
export const isPrivateHost = (host: string): boolean => PRIVATE_HOSTS.some((pattern) => pattern.test(host));
