// OpenAI Agents SDK in Chat Completions mode, with tracing off.
import {
  Agent,
  assistant,
  ModelBehaviorError,
  OpenAIChatCompletionsModel,
  Runner,
  setTraceProcessors,
  setTracingDisabled,
  tool,
  user,
} from '@openai/agents';
import OpenAI from 'openai';
import { z } from 'zod';
import { main, MAX_TURNS, repairPrompt } from './harness.mjs';

setTracingDisabled(true);
setTraceProcessors([]);

function setup(config) {
  const client = new OpenAI({ baseURL: config.baseUrl, apiKey: 'mock' });
  const runner = new Runner({ tracingDisabled: true });
  const agent = new Agent({
    name: 'bench',
    model: new OpenAIChatCompletionsModel(client, config.model),
    instructions: config.instructions,
    tools: config.tools.map((spec) => tool({ ...spec, parameters: z.fromJSONSchema(spec.parameters) })),
    outputType: z.fromJSONSchema(config.schema),
  });

  async function attempt(input, errorHandlers) {
    const result = await runner.run(agent, input, { stream: true, maxTurns: MAX_TURNS, errorHandlers });
    for await (const event of result) {
      if (event.data?.type === 'output_text_delta') config.onText(event.data.delta);
    }
    await result.completed;
    return result.finalOutput;
  }

  // The SDK does not ask again after an invalid answer, so the caller does.
  return async () => {
    const input = [user(config.prompt)];
    for (let repairs = 0; ; repairs++) {
      let rejected;
      const invalidFinalOutput = ({ runData }) => void (rejected = runData.output.at(-1)?.content?.[0]?.text);
      try {
        return await attempt(input, repairs < config.maxRepairs ? { invalidFinalOutput } : undefined);
      } catch (error) {
        if (rejected === undefined || !(error instanceof ModelBehaviorError)) throw error;
        input.push(assistant(rejected), user(repairPrompt(error.message)));
      }
    }
  };
}

await main(setup);
