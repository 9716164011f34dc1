import { argv } from "node:process";
import { build } from "esbuild";

const common = { bundle: true, target: "es2022", logLevel: "warning" };

if (argv.includes("--tests")) {
  const entryPoints = ["test/*.test.ts"];
  await build({ ...common, entryPoints, outdir: "build", platform: "node", packages: "external" });
} else {
  const shipped = { ...common, minify: true, outdir: "out" };
  const host = { entryPoints: ["src/extension.ts"], platform: "node", external: ["vscode"] };
  const page = { entryPoints: ["src/page/main.ts", "src/page/style.css"] };
  await Promise.all([build({ ...shipped, ...host }), build({ ...shipped, ...page })]);
}
