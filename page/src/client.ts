// One worker, as a queue of requests.
import type { CoreEvent, Diagnostic, Output, Progress, Requests, ToWorker } from "./protocol";

/** Its script, which the build puts here. */
declare const WORKER: string;

/** How long the work has to stop by itself. One operation on a vast number cannot be interrupted. */
const GRACE = 1500;

/** The core could not answer. If it is lost, it answers nothing more. */
export class Refusal extends Error {
  constructor(
    readonly diagnostic: Diagnostic,
    readonly isLost = false,
  ) {
    super(diagnostic.message);
  }
}

export type Listener = (event: Output | Progress) => void;

const script = URL.createObjectURL(new Blob([WORKER], { type: "text/javascript" }));
let generation = 0;

export class Client {
  private worker = new Worker(script);
  private queue: Promise<unknown> = Promise.resolve();
  private running?: (event: CoreEvent) => void;
  private loss?: Refusal;

  constructor(module: WebAssembly.Module, megabytes: number) {
    this.worker.onmessage = ({ data }: MessageEvent<string>) => this.running?.(JSON.parse(data));
    this.worker.onerror = ({ message }) => this.lose({ kind: "diagnostic", severity: "error", message });
    // No two workers give a result the same number.
    this.post({ module, megabytes, firstId: generation++ * 2 ** 24 });
  }

  get isLost(): boolean {
    return this.loss !== undefined;
  }

  ask<Kind extends keyof Requests>(
    kind: Kind,
    request: Requests[Kind][0],
    listen?: Listener,
  ): Promise<Requests[Kind][1]> {
    const answer = this.queue.then(() => this.send(JSON.stringify({ kind, ...request }), listen));
    this.queue = answer.catch(() => {});
    return answer as Promise<Requests[Kind][1]>;
  }

  /** Asks the running request to end, and ends the worker if it does not. */
  stop(): void {
    const running = this.running;
    if (!running) return;
    this.post("stop");
    setTimeout(() => {
      if (this.running === running) this.lose({ kind: "diagnostic", severity: "interrupted", message: "interrupted" });
    }, GRACE);
  }

  private post(message: ToWorker): void {
    this.worker.postMessage(message);
  }

  private lose(diagnostic: Diagnostic): void {
    this.worker.terminate();
    this.loss ??= new Refusal(diagnostic, true);
    this.running?.({ kind: "refusal", diagnostic });
  }

  private send(request: string, listen?: Listener): Promise<unknown> {
    return new Promise((resolve, reject) => {
      if (this.loss) return reject(this.loss);
      this.running = (event: CoreEvent): void => {
        if (event.kind === "lost") return this.lose({ kind: "diagnostic", severity: "limit", message: event.message });
        if (event.kind !== "answer" && event.kind !== "refusal") return listen?.(event);
        this.running = undefined;
        if (event.kind === "answer") resolve(event.answer);
        else reject(this.loss ?? new Refusal(event.diagnostic));
      };
      this.post({ request });
    });
  }
}
