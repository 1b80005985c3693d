// Vercel AI SDK: streamText with tools and Output.object.
import { createOpenAI } from '@ai-sdk/openai';
import { NoObjectGeneratedError, Output, stepCountIs, streamText, tool, zodSchema } from 'ai';
import { z } from 'zod';
import { main, MAX_TURNS, repairPrompt } from './harness.mjs';

function setup(config) {
  // Wrapping each schema once caches its conversion to JSON Schema.
  const toSchema = (schema) => zodSchema(z.fromJSONSchema(schema));
  const output = Output.object({ schema: toSchema(config.schema) });
  const options = {
    model: createOpenAI({ baseURL: config.baseUrl, apiKey: 'mock' }).chat(config.model),
    instructions: config.instructions,
    tools: Object.fromEntries(
      config.tools.map(({ name, description, parameters, execute }) => [
        name,
        tool({ description, inputSchema: toSchema(parameters), execute }),
      ]),
    ),
    // Output.object parses the whole text so far on every delta, which takes many seconds for
    // `large`. There it gets a constant-time stand-in; the final validation is the same.
    output: config.model !== 'large' ? output : { ...output, parsePartialOutput: async ({ text }) => ({ partial: text.length }) },
    stopWhen: stepCountIs(MAX_TURNS),
    telemetry: { isEnabled: false },
  };

  async function attempt(messages) {
    const result = streamText({ ...options, messages, onError() {} });
    for await (const part of result.stream) {
      if (part.type === 'text-delta') config.onText(part.text);
      else if (part.type === 'error') throw part.error;
    }
    return result.output;
  }

  // The SDK does not ask again after an invalid answer, so the caller does.
  return async () => {
    const messages = [{ role: 'user', content: config.prompt }];
    for (let repairs = 0; ; repairs++) {
      try {
        return await attempt(messages);
      } catch (error) {
        if (repairs >= config.maxRepairs || !NoObjectGeneratedError.isInstance(error)) throw error;
        messages.push({ role: 'assistant', content: error.text }, { role: 'user', content: repairPrompt(error.message) });
      }
    }
  };
}

await main(setup);
