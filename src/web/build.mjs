// Bundles the portal into dist/: index.html, and assets with a content hash in their names and a .gz beside each.
import { mkdir, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { basename, dirname } from "node:path";
import process from "node:process";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";

const here = dirname(fileURLToPath(import.meta.url));
process.chdir(here);

/**
 * A module that imports what most pages use. It is injected into every file, so all of that lands in one chunk.
 * Otherwise esbuild makes a chunk for each set of pages that share a module, and dozens of tiny requests cost more than
 * the code in them. Markdown is left out, because its parser is large and the search page does not need it.
 */
const commonCode = {
  name: "common",
  setup(bundler) {
    bundler.onResolve({ filter: /^common-code$/ }, ({ path }) => ({ path, namespace: "common" }));
    bundler.onLoad({ filter: /./, namespace: "common" }, async () => {
      const list = async (folder) => (await readdir(folder)).sort().map((name) => `./${folder}/${name}`);
      const files = (await Promise.all(["lib", "api", "ui"].map(list))).flat();
      const imports = files.filter((path) => path !== "./ui/Markdown.tsx").map((path) => `import "${path}";`);
      return { contents: imports.join(""), resolveDir: here };
    });
  },
};

const { metafile, outputFiles } = await build({
  absWorkingDir: here,
  entryPoints: ["main.tsx", "styles/main.css", "icon.svg"],
  outdir: "dist/assets",
  publicPath: "/assets",
  entryNames: "[name]-[hash]",
  chunkNames: "[name]-[hash]",
  loader: { ".woff2": "file", ".svg": "copy" },
  inject: ["common-code"],
  plugins: [commonCode],
  bundle: true,
  splitting: true,
  format: "esm",
  target: "es2022",
  minify: true,
  legalComments: "none",
  metafile: true,
  write: false,
});

/** Writes a file and its gzipped copy. */
async function emit(path, contents) {
  await writeFile(path, contents);
  await writeFile(`${path}.gz`, gzipSync(contents, { level: 9 }));
}

const outputs = Object.entries(metafile.outputs);
const address = (path) => `/assets/${basename(path)}`;
const outputOf = (source) => outputs.find(([, output]) => output.entryPoint === source || source in output.inputs);

/** Returns index.html with its links pointing to the hashed files, and with preloads for the main script's imports. */
async function page() {
  const [, main] = outputOf("main.tsx");
  const preloads = main.imports
    .filter(({ kind }) => kind === "import-statement")
    .map(({ path }) => `<link rel="modulepreload" href="${address(path)}" />`);
  return (await readFile("index.html", "utf8"))
    .replace(/(?<=(?:src|href)=")\.\/([^"]+)/g, (_, source) => address(outputOf(source)[0]))
    .replace("</head>", `${preloads.join("")}</head>`);
}

/** Collects the licence texts of the bundled packages, which must be distributed with them. */
async function licences() {
  const folders = Object.keys(metafile.inputs).flatMap((path) => /^node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []);
  let text = "";
  for (const folder of [...new Set(folders)].sort()) {
    const file = (await readdir(folder)).find((name) => /^licen[sc]e/i.test(name));
    text += `== ${folder.replace("node_modules/", "")}\n\n${await readFile(`${folder}/${file}`, "utf8")}\n`;
  }
  return text;
}

await rm("dist", { recursive: true, force: true });
await mkdir("dist/assets", { recursive: true });
await Promise.all(outputFiles.map(({ path, contents }) => emit(path, contents)));
await emit("dist/index.html", await page());
await writeFile("dist/LICENSES.txt", await licences());
