import type { CallOptions, Path } from "./arguments";
import { located } from "./files";
import type * as requests from "./generated/requests";
import type { WatchedFile, Folder, Project, Receipt } from "./generated/results";
import { Operations } from "./operations";
import { locate } from "./projects";

function place(given: Path | Folder): { path: unknown } {
  return { path: located((Object(given) as Partial<Folder>).path ?? given) };
}

/** Watched folders. */
export class Sources extends Operations {
  /** Keeps a folder's files in memory from now on. `sync` waits until they are. */
  async watch(path: Path, options?: Omit<requests.WatchFolderRequest, "path">): Promise<Folder> {
    return (await this.channel.call("WatchFolder", place(path), options)).folder;
  }

  /** Ends one watch, and erases its chunks unless told to `keep` them. */
  async unwatch(
    path: Path | Folder,
    options?: Omit<requests.UnwatchFolderRequest, "path" | "id">,
  ): Promise<Receipt> {
    const { id } = Object(path) as Partial<Folder>;
    return (await this.channel.call("UnwatchFolder", { ...place(path), id }, options)).receipt;
  }

  list(options?: requests.ListFoldersRequest): Promise<Folder[]> {
    return this.channel.gathered("ListFolders", "folders", {}, options);
  }

  /** What became of each file at or under this path, and why. */
  files(path: Path | Folder, options?: CallOptions): Promise<WatchedFile[]> {
    return this.channel.gathered("ListFiles", "files", place(path), options);
  }

  /** Resolves when memory has caught up with what the folders hold now. */
  async sync(options?: CallOptions): Promise<Folder[]> {
    return (await this.channel.call("SyncFolders", {}, options)).folders;
  }

  /** The project that all of Cofio's tools use there. A repository's worktrees share one. */
  async projectOf(path: Path, options?: CallOptions): Promise<Project> {
    if (!this.channel.transport.remote) {
      return this.channel.call("FindProject", { ...place(path), names: undefined }, options);
    }
    // The folder is on this machine, and the daemon may be on another.
    const { names, ...found } = await locate(place(path).path);
    if (!names.length) return found;
    const { name } = await this.channel.call("FindProject", { names, path: undefined }, options);
    return { name, ...found };
  }
}
