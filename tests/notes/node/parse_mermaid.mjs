// Takes a JSON list of diagrams, and prints whether Mermaid parses each.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";

const require = createRequire(`${process.argv[2]}/`);
// Without a DOM, Mermaid rejects every label.
globalThis.window = new (require("jsdom").JSDOM)("").window;
globalThis.document = window.document;
const { default: mermaid } = await import(pathToFileURL(require.resolve("mermaid")));

const verdicts = [];
for (const source of JSON.parse(readFileSync(0, "utf8"))) {
  verdicts.push(await mermaid.parse(source).then(() => true, () => false));
}
console.log(JSON.stringify(verdicts));
