import process from "node:process";

/** musl answers to glibc's name too. */
const FILES: Record<string, string> = { linux: "libc.so.6", darwin: "libSystem.B.dylib", win32: "kernel32.dll" };

/** The file of the system's own C library, where there is one. */
export const C_LIBRARY: string | undefined = FILES[process.platform];
