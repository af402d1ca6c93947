// Bundles the extension, and gathers the licence notices of the packages that went into it.

import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

const { metafile } = await build({
  entryPoints: ["src/extension.ts"],
  outfile: "dist/extension.js",
  bundle: true,
  platform: "node",
  target: "node20",
  external: ["vscode"],
  metafile: true,
  logLevel: "warning",
});

const read = (path) => readFileSync(path, "utf8");
const folderOf = (input) => /.*node_modules\/(@[^/]+\/)?[^/]+/.exec(input)?.[0];
const inputs = Object.keys(metafile.inputs).filter(folderOf);

/** Some packages have their notices only at the top of each source file. */
function noticesOf(folder) {
  const { name, version, license } = JSON.parse(read(`${folder}/package.json`));
  const files = readdirSync(folder).filter((file) => /^(licen[cs]e|notice)/i.test(file));
  const headers = inputs
    .filter((input) => folderOf(input) === folder)
    .flatMap((input) => read(input).match(/^\/\/ Copyright.*\n(\/\/.*\n)*/gm) ?? [])
    .map((header) => header.replace(/^\/\/ ?/gm, ""));
  const notices = new Set([...files.map((file) => read(`${folder}/${file}`)), ...headers]);
  if (!notices.size) throw new Error(`${name} is bundled, and no licence notice was found in it`);
  return [`${name} ${version}: ${license}\n`, ...notices].join("\n");
}

const parts = [
  "extension.js holds code of these packages. LICENSE.txt has the text of Apache-2.0.\n",
  ...[...new Set(inputs.map(folderOf))].sort().map(noticesOf),
];
writeFileSync("dist/THIRD-PARTY-NOTICES.txt", parts.join(`\n${"-".repeat(80)}\n`));
