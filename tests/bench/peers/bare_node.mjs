// Baseline: the least a Node program can do. node:http, JSON.parse and Ajv,
// with no transport retries, timeouts, cancellation or event model.
import Ajv from 'ajv';
import { main, MAX_TURNS, repairPrompt } from './harness.mjs';

async function setup(config) {
  const { Agent, request } = await import(config.baseUrl.startsWith('https') ? 'node:https' : 'node:http');
  const ajv = new Ajv();
  const validateOutput = ajv.compile(config.schema);
  const tools = new Map(config.tools.map((spec) => [spec.name, { ...spec, validate: ajv.compile(spec.parameters) }]));
  const url = new URL(`${config.baseUrl}/chat/completions`);
  const options = {
    method: 'POST',
    agent: new Agent({ keepAlive: true }),
    headers: { 'content-type': 'application/json', authorization: 'Bearer mock' },
  };
  const fixed = {
    model: config.model,
    stream: true,
    stream_options: { include_usage: true },
    tools: tools.size ? config.tools.map(({ execute, ...spec }) => ({ type: 'function', function: spec })) : undefined,
    response_format: { type: 'json_schema', json_schema: { name: 'output', strict: true, schema: config.schema } },
  };

  function applyDelta(message, delta) {
    if (delta.content) {
      message.content += delta.content;
      config.onText(delta.content);
    }
    for (const { index, ...call } of delta.tool_calls ?? []) {
      const calls = (message.tool_calls ??= []);
      if (calls[index]) calls[index].function.arguments += call.function.arguments;
      else calls[index] = call;
    }
  }

  const complete = (messages) =>
    new Promise((resolve, reject) => {
      const req = request(url, options, (res) => {
        if (res.statusCode !== 200) return req.destroy(new Error(`HTTP ${res.statusCode}`));
        const message = { role: 'assistant', content: '' };
        let buffer = '';
        res.setEncoding('utf8').on('error', reject);
        res.on('data', (text) => {
          buffer += text;
          let start = 0;
          for (let end; (end = buffer.indexOf('\n\n', start)) >= 0; start = end + 2) {
            const data = buffer.slice(start + 'data: '.length, end);
            const delta = data !== '[DONE]' && JSON.parse(data).choices[0]?.delta;
            if (delta) applyDelta(message, delta);
          }
          buffer = buffer.slice(start);
        });
        res.on('end', () => resolve(message));
      });
      req.on('error', reject).end(JSON.stringify({ ...fixed, messages }));
    });

  async function callTool({ id, function: call }) {
    const { validate, execute } = tools.get(call.name);
    const args = JSON.parse(call.arguments);
    const result = validate(args) ? await execute(args) : { error: ajv.errorsText(validate.errors) };
    return { role: 'tool', tool_call_id: id, content: JSON.stringify(result) };
  }

  return async () => {
    const messages = [
      { role: 'system', content: config.instructions },
      { role: 'user', content: config.prompt },
    ];
    for (let turn = 0, repairs = 0; turn < MAX_TURNS; turn++) {
      const message = await complete(messages);
      messages.push(message);
      if (message.tool_calls) {
        messages.push(...(await Promise.all(message.tool_calls.map(callTool))));
        continue;
      }
      const output = JSON.parse(message.content);
      if (validateOutput(output)) return output;
      const error = ajv.errorsText(validateOutput.errors);
      if (repairs++ >= config.maxRepairs) throw new Error(error);
      messages.push({ role: 'user', content: repairPrompt(error) });
    }
    throw new Error('too many turns');
  };
}

await main(setup);
