// The names that a path's project may have, for a daemon that cannot see this disk. These are the
// daemon's own rules, from sdk-python/src/cofio/_projects.py.

import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { realpath, stat } from "node:fs/promises";
import { homedir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { promisify } from "node:util";
import { refusal, wrongType } from "./errors";
import { realPath } from "./home";

const [GIT_MS, NAME_CHARS, PROJECT_CHARS] = [10_000, 100, 256];
/** A URL, or git's short form for SSH. A user name, a password and a port are no part of the name. */
const REMOTE =
  /^(?:[a-z+]+:\/\/(?:[^/]*@)?([^/:@]+)(?::\d*)?\/|(?:[^/@]*@)?([^/:@]+):(?!\/\/))\/*([^?#]+)/;

export interface Place {
  /** The daemon takes the first that is in use, else the last. */
  names: string[];
  root: string;
  repository: boolean;
}

export async function locate(path: unknown): Promise<Place> {
  if (typeof path !== "string" && !(path instanceof URL)) throw wrongType("path", "a path", path);
  if (!existsSync(path)) throw refusal("path", `${String(path)} does not exist`);
  const real = await realpath(path);
  const folder = (await stat(real)).isDirectory() ? real : dirname(real);
  // Tools that have no workspace start in these, and some people keep their home in git.
  const nobodys = [realPath(homedir()), "/"];
  let root = folder;
  while (root !== "/" && !existsSync(join(root, ".git"))) root = dirname(root);
  if (!nobodys.includes(root)) return { names: await namesOf(root), root, repository: true };
  const names = nobodys.includes(folder) ? [] : [byPlace(folder)];
  return { names, root: folder, repository: false };
}

async function namesOf(root: string): Promise<string[]> {
  const common = (await git(root, "rev-parse", "--git-common-dir")).replace(/\n$/, "");
  const shared = realPath(resolve(root, common));
  const entries = (await git(root, "config", "--local", "--null", "--list")).split("\0");
  const setting = (key: string) =>
    entries.findLast((entry) => entry.startsWith(`${key}\n`))?.slice(key.length + 1) ?? "";
  if (setting("cofio.project")) return [setting("cofio.project")];
  const place = [".git", ".bare"].includes(basename(shared)) ? dirname(shared) : shared;
  // A repository that had memories before it had a remote keeps them.
  return [byPlace(place), ...byRemote(setting("remote.origin.url"))];
}

function byPlace(folder: string): string {
  const name = Array.from(basename(folder).replace(/\.git$/, "")).slice(0, NAME_CHARS);
  return `${name.join("")}-${createHash("sha256").update(folder).digest("hex").slice(0, 8)}`;
}

function byRemote(url: string): string[] {
  const [, ofUrl, ofSsh = "", path] = REMOTE.exec(url.toLowerCase()) ?? [];
  if (path === undefined) return [];
  const name = `${ofUrl ?? ofSsh}/${path.replace(/(?<!\/)\/+$/, "").replace(/\.git$/, "")}`;
  return Array.from(name).length <= PROJECT_CHARS ? [name] : [];
}

async function git(root: string, ...words: string[]): Promise<string> {
  // A program that a git hook started has that repository's variables.
  const kept = Object.entries(process.env).filter(([name]) => !name.startsWith("GIT_"));
  const env = { ...Object.fromEntries(kept), GIT_CEILING_DIRECTORIES: dirname(root) };
  try {
    const options = { env, timeout: GIT_MS };
    return (await promisify(execFile)("git", ["-C", root, ...words], options)).stdout;
  } catch (error) {
    const { stderr, message } = error as Error & { stderr?: string };
    const cause = stderr ? `git says: ${stderr.trim()}` : `git did not run (${message})`;
    throw refusal("path", `the project of ${root} is unknown, since ${cause}`);
  }
}
