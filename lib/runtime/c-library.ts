import process from "node:process";

/** The C library's file, where there is one. musl answers to glibc's name too. */
export const C_LIBRARY = ({ linux: "libc.so.6", darwin: "libSystem.B.dylib" } as Record<string, string | undefined>)[
  process.platform
];
