// Usage: send.mjs CLIENT URL TOKEN, with requests as JSON on standard input.
import { json } from "node:stream/consumers";
import { OpenMeter } from "@openmeter/sdk";
import { CloudEvent, Mode, emitterFor, httpTransport } from "cloudevents";

const [client, baseUrl, apiKey] = process.argv.slice(2);
const requests = await json(process.stdin);

function envelope(request) {
  return { id: request.id, source: "trace", type: "request", subject: request.tenant };
}

// In the form of OpenMeter's own token meter: an event for each direction.
async function sendByOpenMeter() {
  const openmeter = new OpenMeter({ baseUrl, apiKey });
  const events = requests.flatMap((request) =>
    ["input", "output"].map((type) => ({
      ...envelope(request),
      id: `${request.id}/${type}`,
      time: new Date(request.time),
      data: { model: request.model, type, tokens: request[`${type}_tokens`] },
    })),
  );
  for (let first = 0; first < events.length; first += 500) {
    await openmeter.events.ingest(events.slice(first, first + 500));
  }
}

// One event to a request, in each mode by turns.
async function sendByCloudEvents() {
  const transport = httpTransport(`${baseUrl}/api/v1/events`);
  const emitters = [Mode.BINARY, Mode.STRUCTURED].map((mode) => emitterFor(transport, { mode }));
  const waiting = requests.entries();
  async function work() {
    for (const [number, request] of waiting) {
      const usage = {
        prompt_tokens: Number(request.input_tokens),
        completion_tokens: Number(request.output_tokens),
      };
      const data = { model: request.model, usage };
      const event = new CloudEvent({ ...envelope(request), time: request.time, data });
      const headers = { authorization: `Bearer ${apiKey}` };
      const { body } = await emitters[number % 2](event, { headers });
      if (body) throw new Error(body);
    }
  }
  await Promise.all(Array.from({ length: 8 }, work));
}

await { "@openmeter/sdk": sendByOpenMeter, cloudevents: sendByCloudEvents }[client]();
