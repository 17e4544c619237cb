// Prints the lines of standard input, counted from 0, that Notion's own types reject.
const fs = require("node:fs");
const path = require("node:path");

const modules = process.argv[2];
const ts = require(path.join(modules, "typescript"));

const names = "AppendBlockChildrenParameters, CreatePageParameters, UpdatePageParameters";
const source = `import type { ${names} } from "@notionhq/client"; ${fs.readFileSync(0, "utf8")}`;
const file = path.join(modules, "../bodies.ts");
const options = { strict: true, noEmit: true, skipLibCheck: true, types: [], lib: ["lib.es2020.d.ts"] };
const host = ts.createCompilerHost(options);
const read = host.readFile;
host.readFile = (name) => (name === file ? source : read(name));

const problems = ts.getPreEmitDiagnostics(ts.createProgram([file], options, host));
const lineOf = ({ file, start }) => (file ? file.getLineAndCharacterOfPosition(start).line : -1);
console.log(JSON.stringify(problems.map(lineOf)));
