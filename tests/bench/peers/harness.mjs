// The load loop shared by the Node peers; ../contenders.py describes its commands. A peer supplies
// setup(config), which returns an async function that performs one run.
import { readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { isDeepStrictEqual } from 'node:util';

export const MAX_TURNS = 8;
export const repairPrompt = (error) => `That reply was rejected: ${error}. Reply with corrected JSON only.`;

async function load(run, expected, { runs, seconds, concurrency }) {
  const result = { latencies_ms: [], error: '' };
  const deadline = performance.now() + seconds * 1000;
  let started = 0;
  async function worker() {
    while (!result.error && (started++ < runs || performance.now() < deadline)) {
      const begin = performance.now();
      try {
        const output = await run();
        result.latencies_ms.push(performance.now() - begin);
        if (!isDeepStrictEqual(output, expected)) throw new Error('wrong output');
      } catch (error) {
        result.error ||= String(error);
      }
    }
  }
  await Promise.all(Array.from({ length: concurrency }, worker));
  return result;
}

export async function main(setup) {
  const plan = JSON.parse(readFileSync(process.argv[2]));
  const expected = JSON.parse(plan.expected_json);
  let toolCalls = 0;
  const tools = plan.tools.map(({ name, description, input_schema_json, result_json }) => {
    const result = JSON.parse(result_json);
    return { name, description, parameters: JSON.parse(input_schema_json), execute: async () => (toolCalls++, result) };
  });
  const { base_url: baseUrl, max_repairs: maxRepairs, instructions, prompt, schema } = plan;
  const runs = {};
  for (const model of plan.models) {
    runs[model] = await setup({ baseUrl, model, instructions, prompt, schema, maxRepairs, tools, onText() {} });
  }

  console.log('{}');
  createInterface({ input: process.stdin }).on('line', async (line) => {
    const command = JSON.parse(line);
    if (command === 'collect') {
      globalThis.gc();
      return console.log('{}');
    }
    toolCalls = 0;
    const result = await load(runs[command.model], expected, command);
    console.log(JSON.stringify({ ...result, tool_calls: toolCalls }));
  });
}
