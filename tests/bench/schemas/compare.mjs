// Times Ajv on JSONSchemaBench files, runs schema_bench on the same files, and prints the ratios.
// Usage: node compare.mjs SCHEMA_BENCH FOLDER [N], to take every Nth file.
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import Ajv7 from "ajv";
import Ajv2019 from "ajv/dist/2019.js";
import Ajv2020 from "ajv/dist/2020.js";
import Ajv4 from "ajv-draft-04";
import addFormats from "ajv-formats";

// Ajv's quickest settings: it stops at the first error, and does not check the schema.
const options = { strict: false, validateSchema: false, logger: false };
const [draft4, draft7, draft2019, draft2020] = [Ajv4, Ajv7, Ajv2019, Ajv2020].map((Ajv) =>
  addFormats(new Ajv(options)),
);
for (const ajv of [draft7, draft2019, draft2020]) ajv.removeKeyword("id");

function ajvFor({ $schema = "" }) {
  if ($schema.includes("draft-04")) return draft4;
  if ($schema.includes("draft-0")) return draft7;
  return $schema.includes("2019-09") ? draft2019 : draft2020;
}

function cpuSeconds() {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1e6;
}

// The best of `rounds` rounds of at least 2 ms each. The early ones let V8 optimize the code.
function seconds(rounds, work) {
  let best = Infinity;
  for (let round = 0, repeats = 1; round < rounds; ) {
    const start = cpuSeconds();
    for (let i = 0; i < repeats; i++) work();
    const spent = cpuSeconds() - start;
    if (spent < 0.002) {
      repeats *= 2;
    } else {
      best = Math.min(best, spent / repeats);
      round++;
    }
  }
  return best;
}

function measureAjv({ schema, tests = [] }) {
  const text = JSON.stringify(schema);
  const ajv = ajvFor(schema);
  const compile = () => {
    ajv.removeSchema();
    return ajv.compile(JSON.parse(text));
  };
  const instances = tests.map((test) => [JSON.stringify(test.data), test.valid]);
  try {
    const fits = compile();
    if (fits.$async) return null;
    let agreed = 0;
    const validate = () => {
      agreed = 0;
      for (const [instance, valid] of instances) agreed += fits(JSON.parse(instance)) === valid;
    };
    return { compile: seconds(3, compile), validate: tests.length && seconds(12, validate), agreed };
  } catch {
    return null;
  }
}

const [program, folder, every = 1] = process.argv.slice(2);
const paths = readdirSync(folder)
  .sort()
  .filter((_, index) => index % every === 0)
  .map((name) => `${folder}/${name}`);
const files = paths.map((path) => JSON.parse(readFileSync(path, "utf8")));
const lines = execFileSync(program, { input: paths.join("\n"), encoding: "utf8" });
const tenon = lines.trim().split("\n").map((line) => JSON.parse(line));
const ajv = files.map(measureAjv);

const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);
const geometricMean = (numbers) => Math.exp(sum(numbers.map(Math.log)) / numbers.length);
const instances = sum(files.map((file) => file.tests?.length ?? 0));
for (const [name, results] of Object.entries({ Tenon: tenon, Ajv: ajv })) {
  const compiled = results.filter(Boolean);
  const agreed = sum(compiled.map((result) => result.agreed));
  console.log(
    `${name}: ${compiled.length} of ${files.length} schemas compile, ` +
      `${agreed} of ${instances} verdicts as labelled`,
  );
}
for (const [step, label] of [["compile", "Compile"], ["validate", "Parse and validate"]]) {
  const both = [...files.keys()].filter((i) => tenon[i]?.[step] && ajv[i]?.[step]);
  const [ours, theirs] = [tenon, ajv].map((all) => geometricMean(both.map((i) => all[i][step])));
  console.log(
    `${label}, geometric mean over ${both.length} schemas: Tenon ${(ours * 1e6).toFixed(2)} µs, ` +
      `Ajv ${(theirs * 1e6).toFixed(2)} µs, ${(theirs / ours).toFixed(1)} times as fast`,
  );
}
