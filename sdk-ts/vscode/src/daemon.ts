/** Reaches the daemon as the person at this editor, in the project of a file. */

import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { dirname } from "node:path";
import { promisify } from "node:util";

import { connect, Unavailable, type Client, type Project } from "cofio";
import * as vscode from "vscode";

function setting(name: "path" | "userId"): string {
  return vscode.workspace.getConfiguration("cofio").get(name, "");
}

/** A connection costs next to nothing, and a new one has the settings as they are now. */
export async function withClient<T>(use: (client: Client) => Promise<T>): Promise<T> {
  // Like the command line, this is its owner's own view, so no visibility hides a memory from it.
  const client = await connect({ userId: setting("userId"), seeAll: true });
  try {
    return await use(client);
  } finally {
    client.close();
  }
}

/** With no file, the project is that of the workspace's first folder. */
export function inProject<T>(
  file: string | undefined,
  use: (client: Client, project: Project | undefined) => Promise<T>,
): Promise<T> {
  return withClient(async (client) => {
    const place = file ?? vscode.workspace.workspaceFolders?.[0]?.uri.fsPath;
    const project = place === undefined ? undefined : await projectOf(client, place);
    return use(client.forProject(project?.name), project);
  });
}

async function projectOf(client: Client, path: string): Promise<Project> {
  const project = await client.sources.projectOf(nearestExisting(path));
  if (project.repository) return project;
  // Or each subfolder of a plain folder would be a project, and none that of an agent run there.
  const folder = vscode.workspace.getWorkspaceFolder(vscode.Uri.file(path));
  // A folder that is gone is refused. The one above it may be the home, which reads every project.
  return client.sources.projectOf(folder?.uri.fsPath ?? dirname(path));
}

/** A file stays open when a switch of branch takes it away. */
function nearestExisting(path: string): string {
  return existsSync(path) || dirname(path) === path ? path : nearestExisting(dirname(path));
}

/** Whether starting the daemon would help. One at a `host:port` cannot be started from here. */
export function isDown(error: unknown): boolean {
  const onThisMachine = /^(unix:|\/|$)/.test(process.env.COFIO_ADDRESS ?? "");
  // One that is slow, or cannot reach its bucket, is running.
  const gone =
    error instanceof Unavailable && ["NO_DAEMON", "SHUTTING_DOWN"].includes(error.reason);
  return onThisMachine && gone;
}

export function startDaemon(): Thenable<void> {
  const progress = { location: vscode.ProgressLocation.Window, title: "Starting Cofio" };
  return vscode.window.withProgress(progress, runStart);
}

async function runStart(): Promise<void> {
  const program = setting("path").replace(/^~(?=\/)/, homedir);
  try {
    // Not in the workspace, where a relative path could name a program that came with it.
    await promisify(execFile)(program, ["start"], { cwd: homedir() });
  } catch (cause) {
    const { code, stderr, message } = cause as NodeJS.ErrnoException & { stderr?: string };
    if (code === "ENOENT") {
      throw new Error(`"${program}" was not found; install it, or set cofio.path`, { cause });
    }
    const said = stderr?.trim().split("\n").at(-1) ?? "";
    throw new Error(said.replace(/^cofio: /, "") || message, { cause });
  }
}
