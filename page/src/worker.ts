// Runs the core, one request at a time.
//
// A page that is opened from disk shares no memory with its workers, so Stop must come as a message. Where the browser can
// switch stacks, the core is suspended now and then to let that in, and deep recursion gets new stacks too.
import { linker } from "./linker.js";
import type { ToWorker } from "./protocol";

type Call = (...numbers: number[]) => unknown;

interface Core extends WebAssembly.Exports {
  memory: WebAssembly.Memory;
  start: Call;
  answer: Call;
  resume: Call;
}

const { promising, Suspending } = WebAssembly as {
  promising?: (call: Call) => Call;
  Suspending?: new (call: Call) => Call;
};

let core: Core;
let resume: Call;
let request = new Uint8Array();
let isStopWanted = false;
let done = Promise.resolve();

const bytesAt = (address: number, length: number): Uint8Array =>
  new Uint8Array(core.memory.buffer, address >>> 0, length);
const onItsOwnStack = (call: Call): Call => promising?.(call) ?? call;

/** Unlike a timer, this is not slowed down in a hidden tab. */
function afterWaitingMessages(): Promise<unknown> {
  const { port1, port2 } = new MessageChannel();
  port2.postMessage(null);
  return new Promise((resolve) => (port1.onmessage = resolve)).finally(() => port1.close());
}

const imports = {
  ...linker(() => core),
  take_request: (address: number) => bytesAt(address, request.length).set(request),
  emit_event: (address: number, length: number) => postMessage(new TextDecoder().decode(bytesAt(address, length))),
  milliseconds: () => performance.now(),
  is_stop_wanted: Suspending ? new Suspending(() => afterWaitingMessages().then(() => isStopWanted)) : () => false,
  on_new_stack: Suspending ? new Suspending((work) => resume(work)) : (work: number) => resume(work),
};

async function obey(message: Exclude<ToWorker, "stop">): Promise<void> {
  if ("module" in message) {
    core = new WebAssembly.Instance(message.module, { hissho: imports }).exports as Core;
    resume = onItsOwnStack(core.resume);
    const [seed] = crypto.getRandomValues(new Uint32Array(1));
    await onItsOwnStack(core.start)(message.megabytes, seed, message.firstId);
  } else {
    request = new TextEncoder().encode(message.request);
    await onItsOwnStack(core.answer)(request.length);
  }
}

function giveUp(error: Error): void {
  const isTooDeep = ["RangeError", "InternalError"].includes(error.name);
  postMessage(
    JSON.stringify({ kind: "lost", message: isTooDeep ? "calls nest deeper than this browser allows" : `${error}` }),
  );
}

onmessage = ({ data }: MessageEvent<ToWorker>) => {
  isStopWanted = data === "stop";
  if (data !== "stop") done = done.then(() => obey(data)).catch(giveUp);
};
