import { once } from 'node:events';
import { createServer } from 'node:http';

const named = (events) =>
  events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join('');
const unnamed = (events) =>
  events
    .map((event) => `data: ${typeof event === 'string' ? event : JSON.stringify(event)}\n\n`)
    .join('');

/**
 * For each wire format: a reply that makes `call`, or with none says "done"; and the tool results
 * in a request.
 */
const FORMATS = [
  {
    path: /\/v1\/messages(?:\?|$)/,
    reply: (call, id) =>
      named([
        {
          type: 'message_start',
          message: {
            id: `m_${id}`,
            type: 'message',
            role: 'assistant',
            model: 'mock',
            content: [],
            usage: { input_tokens: 1, output_tokens: 1 },
          },
        },
        {
          type: 'content_block_start',
          index: 0,
          content_block: call
            ? { type: 'tool_use', id, name: call.name, input: {} }
            : { type: 'text', text: '' },
        },
        {
          type: 'content_block_delta',
          index: 0,
          delta: call
            ? { type: 'input_json_delta', partial_json: JSON.stringify(call.input) }
            : { type: 'text_delta', text: 'done' },
        },
        { type: 'content_block_stop', index: 0 },
        {
          type: 'message_delta',
          delta: { stop_reason: call ? 'tool_use' : 'end_turn' },
          usage: { output_tokens: 1 },
        },
        { type: 'message_stop' },
      ]),
    results: (body) =>
      body.messages
        .flatMap((message) => message.content)
        .filter((block) => block.type === 'tool_result'),
  },
  {
    path: /\/responses$/,
    reply(call, id) {
      const item = !call
        ? {
            type: 'message',
            id: `m_${id}`,
            role: 'assistant',
            status: 'completed',
            content: [{ type: 'output_text', text: 'done', annotations: [] }],
          }
        : {
            id: `i_${id}`,
            call_id: id,
            name: call.name,
            ...(typeof call.input === 'string'
              ? { type: 'custom_tool_call', input: call.input }
              : { type: 'function_call', arguments: JSON.stringify(call.input) }),
          };
      return named([
        { type: 'response.created', response: { id } },
        { type: 'response.output_item.done', output_index: 0, item },
        { type: 'response.completed', response: { id, status: 'completed', output: [item] } },
      ]);
    },
    results: (body) => body.input.filter((item) => item.type?.endsWith('_output')),
  },
  {
    path: /:streamGenerateContent/,
    reply: (call) =>
      unnamed([
        {
          candidates: [
            {
              content: {
                role: 'model',
                parts: [
                  call ? { functionCall: { name: call.name, args: call.input } } : { text: 'done' },
                ],
              },
              finishReason: 'STOP',
            },
          ],
          usageMetadata: { promptTokenCount: 1, totalTokenCount: 2 },
        },
      ]),
    results: (body) =>
      body.contents.flatMap((content) => content.parts).filter((part) => part.functionResponse),
  },
  {
    path: /\/chat\/completions$/,
    reply(call, id) {
      const chunk = (choice, more) => ({
        id,
        created: 1,
        model: 'mock',
        object: 'chat.completion.chunk',
        choices: [{ index: 0, ...choice }],
        ...more,
      });
      const delta = call
        ? {
            tool_calls: [
              {
                index: 0,
                id,
                type: 'function',
                function: { name: call.name, arguments: JSON.stringify(call.input) },
              },
            ],
          }
        : { content: 'done' };
      return unnamed([
        chunk({ delta: { role: 'assistant', ...delta }, finish_reason: null }),
        chunk(
          { delta: {}, finish_reason: call ? 'tool_calls' : 'stop' },
          { usage: { prompt_tokens: 1, completion_tokens: 1, total_tokens: 2 } },
        ),
        '[DONE]',
      ]);
    },
    results: (body) => body.messages.filter((message) => message.role === 'tool'),
  },
];

/**
 * A model on loopback that makes the given tool calls in turn. `told()` is what the client reported
 * back for each, and `heard()` all of its last request.
 */
export async function startMockModel(calls) {
  const queue = [...calls];
  let results = [];
  let lastRequest = '';
  let turns = 0;
  const server = createServer(async (request, response) => {
    const text = Buffer.concat(await request.toArray()).toString();
    const format = FORMATS.find(({ path }) => path.test(request.url));
    if (!format) return response.writeHead(404).end();
    const body = JSON.parse(text);
    // Requests for a title or a summary list no tools, and must not use up a call.
    const hasTools = body.tools?.length > 0;
    if (hasTools) [results, lastRequest] = [format.results(body), text];
    return response
      .writeHead(200, { 'content-type': 'text/event-stream' })
      .end(format.reply(hasTools ? queue.shift() : undefined, `call_${++turns}`));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    told: () => results.map((result) => JSON.stringify(result)),
    heard: () => lastRequest,
    stop: () => (server.closeAllConnections(), server.close()),
  };
}
