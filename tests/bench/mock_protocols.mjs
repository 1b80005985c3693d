// A text answer in each protocol other than Chat Completions: a list of events.
import { crc32 } from 'node:zlib';

const sse = (event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`;

function responses(pieces) {
  const text = pieces.join('');
  const part = { type: 'output_text', text, annotations: [] };
  const item = { type: 'message', id: `msg_${'4e7a'.repeat(12)}`, role: 'assistant' };
  const done = { ...item, status: 'completed', content: [part] };
  const place = { item_id: item.id, output_index: 0, content_index: 0 };
  const response = { id: 'resp_1', object: 'response', model: 'large' };
  const usage = { input_tokens: 320, output_tokens: pieces.length };
  return [
    ['created', { response: { ...response, status: 'in_progress', output: [] } }],
    ['output_item.added', { output_index: 0, item: { ...item, status: 'in_progress', content: [] } }],
    ['content_part.added', { ...place, part: { ...part, text: '' } }],
    ...pieces.map((delta) => ['output_text.delta', { ...place, delta, logprobs: [] }]),
    ['output_text.done', { ...place, text }],
    ['content_part.done', { ...place, part }],
    ['output_item.done', { output_index: 0, item: done }],
    ['completed', { response: { ...response, status: 'completed', output: [done], usage } }],
  ].map(([type, fields], sequence_number) => sse({ type: `response.${type}`, sequence_number, ...fields }));
}

function anthropicEvents(pieces) {
  const usage = { input_tokens: 320, output_tokens: 1 };
  return [
    { type: 'message_start', message: { id: 'msg_1', type: 'message', role: 'assistant', content: [], usage } },
    { type: 'content_block_start', index: 0, content_block: { type: 'text', text: '' } },
    ...pieces.map((text) => ({ type: 'content_block_delta', index: 0, delta: { type: 'text_delta', text } })),
    { type: 'content_block_stop', index: 0 },
    { type: 'message_delta', delta: { stop_reason: 'end_turn' }, usage: { output_tokens: pieces.length } },
    { type: 'message_stop' },
  ];
}

function bedrockFrame(event) {
  const word = (value) => Buffer.from([value >>> 24, value >>> 16, value >>> 8, value]);
  const checked = (...parts) => Buffer.concat([...parts, word(crc32(Buffer.concat(parts)))]);
  const headers = Buffer.from(
    Object.entries({ ':event-type': 'chunk', ':content-type': 'application/json', ':message-type': 'event' })
      .map(([name, value]) => String.fromCharCode(name.length) + name + String.fromCharCode(7, 0, value.length) + value)
      .join(''),
  );
  const bytes = Buffer.from(JSON.stringify(event)).toString('base64');
  const payload = Buffer.from(JSON.stringify({ bytes, p: 'abcdefghijklmnopqrstuvwxyzABCDEF' }));
  return checked(checked(word(16 + headers.length + payload.length), word(headers.length)), headers, payload);
}

function gemini(pieces) {
  return pieces.map((text, i) => {
    const finishReason = i === pieces.length - 1 ? 'STOP' : undefined;
    const chunk = {
      candidates: [{ content: { parts: [{ text }], role: 'model' }, finishReason, index: 0 }],
      usageMetadata: { promptTokenCount: 320, candidatesTokenCount: i + 1, totalTokenCount: 321 + i },
      modelVersion: 'large',
      responseId: 'Kx7Lm2Vb9Rt4Kd8Zs1Hn5W',
    };
    return `data: ${JSON.stringify(chunk)}\r\n\r\n`;
  });
}

export const PROTOCOLS = [
  { route: /\/responses$/, encode: responses },
  { route: /\/messages$/, encode: (pieces) => anthropicEvents(pieces).map(sse) },
  { route: /:streamGenerateContent/, encode: gemini },
  {
    route: /\/invoke-with-response-stream$/,
    encode: (pieces) => anthropicEvents(pieces).map(bedrockFrame),
    contentType: 'application/vnd.amazon.eventstream',
  },
];
