// Builds the pages into the folder that its argument names.
import { build } from "esbuild";
import { copyFileSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";

const folder = process.argv[2];
rmSync(folder, { recursive: true, force: true });
const { metafile } = await build({
  entryPoints: [
    { in: "src/main.tsx", out: "console" },
    { in: "src/style.css", out: "console" },
  ],
  outdir: `${folder}/assets`,
  bundle: true,
  minify: true,
  format: "esm",
  target: "es2022",
  legalComments: "none",
  metafile: true,
});
copyFileSync("src/index.html", `${folder}/index.html`);

const libraries = new Set(Object.keys(metafile.inputs).flatMap((path) => path.match(/^node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? []));
const licences = [...libraries].sort().map((library) => {
  const file = readdirSync(library).find((name) => /^licen[sc]e/i.test(name));
  return `${library.replace("node_modules/", "")}\n\n${readFileSync(`${library}/${file}`, "utf8").trim()}\n`;
});
writeFileSync(`${folder}/assets/licences.txt`, licences.join("\n\n"));
