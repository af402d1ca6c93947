// The files that a client reads and writes. The daemon only sees their bytes.

import { randomUUID } from "node:crypto";
import { EventEmitter } from "node:events";
import { existsSync } from "node:fs";
import { open, rename, rm, stat } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { Writable } from "node:stream";
import { fileURLToPath } from "node:url";
import { types } from "node:util";
import { isAsyncIterable, type Path } from "./arguments";
import { refusal, wrongType } from "./errors";
import { absolute, realPath } from "./home";

/** A path, the bytes, or a stream of them. */
export type Input = Path | Uint8Array | AsyncIterable<Uint8Array>;
/** A path, or a Node stream, which is left open. */
export type Output =
  Path | { write(bytes: Uint8Array, done: (error?: Error | null) => void): unknown };

type Write = (bytes: Uint8Array) => Promise<void>;

const PART_BYTES = 1 << 20;

function isPath(value: unknown): value is Path {
  return typeof value === "string" || value instanceof URL;
}

/** @internal As the daemon would find it. What is no path, or a blank one, is left to be refused. */
export function located(path: unknown): unknown {
  return typeof path === "string" && path.trim() ? absolute(path) : path;
}

/** @internal `size` is 0 where it cannot be known, as of a pipe. */
export async function reading<Result>(
  file: Input,
  use: (parts: AsyncIterable<Uint8Array>, size: number) => Promise<Result>,
): Promise<Result> {
  if (types.isUint8Array(file)) return use(inParts([file]), file.length);
  if (isAsyncIterable(file)) return use(inParts(guarded(file)), 0);
  if (!isPath(file)) throw wrongType("file", "a path, bytes or a stream of bytes", file);
  const handle = await open(file);
  const chunks = handle.createReadStream({ highWaterMark: PART_BYTES });
  try {
    const found = await handle.stat();
    return await use(inParts(chunks), found.isFile() ? found.size : 0);
  } finally {
    chunks.destroy();
  }
}

/** A Node stream that fails with no listener ends the process. Reading or writing it gives the error. */
function guarded<Stream>(stream: Stream): Stream {
  if (stream instanceof EventEmitter && !stream.listenerCount("error"))
    stream.on("error", () => undefined);
  return stream;
}

async function* inParts(chunks: Iterable<unknown> | AsyncIterable<unknown>) {
  for await (const chunk of chunks) {
    if (!types.isUint8Array(chunk)) throw wrongType("file", "a stream of bytes", chunk);
    for (let at = 0; at < chunk.length; at += PART_BYTES) yield chunk.subarray(at, at + PART_BYTES);
  }
}

/** @internal `field` names the file in a refusal. */
export async function writing<Result>(
  file: Output,
  field: string,
  use: (write: Write) => Promise<Result>,
): Promise<Result> {
  if (isPath(file)) {
    const path = file instanceof URL ? fileURLToPath(file) : file;
    // Resolving it would drop the ending, and a file would get the folder's name.
    if (/\/\.?$/.test(path)) throw refusal(field, "names a folder; add the file's name");
    return writtenWhole(path, use);
  }
  if (typeof (file as Partial<typeof file> | undefined)?.write !== "function") {
    throw wrongType(field, "a path or a writable stream", file);
  }
  guarded(file);
  return use(
    (bytes) =>
      new Promise((resolve, reject) => {
        file.write(bytes, (error) => {
          if (error) reject((file as Partial<Writable>).errored ?? error);
          else resolve();
        });
      }),
  );
}

/** A file with mode 0600, which takes the path's place only once it is whole and on disk. */
async function writtenWhole<Result>(given: string, use: (write: Write) => Promise<Result>) {
  // A pipe or a device must not be replaced.
  if (existsSync(given) && !(await stat(given)).isFile()) {
    const device = await open(given, "w");
    return use((bytes) => device.writeFile(bytes)).finally(() => device.close());
  }
  const path = realPath(given);
  // A missing folder is named as such, and not by the draft's name.
  await stat(dirname(path));
  const draft = join(dirname(path), `.cofio-${randomUUID()}.part`);
  const handle = await open(draft, "wx", 0o600);
  try {
    const result = await use((bytes) => handle.writeFile(bytes));
    await handle.sync();
    await rename(draft, path);
    return result;
  } finally {
    await handle.close();
    await rm(draft, { force: true });
  }
}
