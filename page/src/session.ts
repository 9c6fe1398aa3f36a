// The two workers. One answers queries, and gets its definitions back if it is lost. The other serves the editor meanwhile.
import { Client, type Listener, Refusal } from "./client";
import type { Ask, Progress, Replay, Requests } from "./protocol";

const MEGABYTES = 1024;
const MEGABYTES_FOR_CHECKS = 256;
/** A check runs a little of the rules, and those may be endless. */
const LONGEST_CHECK = 5000;

interface Entry {
  name?: string;
  text: string;
  replay: Replay;
}

export class Session {
  /** Hears when work begins, how far it has come, and when none is left. */
  onWork: (isBusy: boolean, progress?: Progress) => void = () => {};

  private solver: Promise<Client>;
  private current: Client;
  private checker: Client;
  private entries: Entry[] = [];
  private files = new Map<string, string>();
  private waiting = 0;

  constructor(private module: WebAssembly.Module) {
    this.current = new Client(module, MEGABYTES);
    this.solver = Promise.resolve(this.current);
    this.checker = new Client(module, MEGABYTES_FOR_CHECKS);
  }

  get isBusy(): boolean {
    return this.waiting > 0;
  }

  async ask<Kind extends keyof Requests>(
    kind: Kind,
    request: Requests[Kind][0],
    listen?: Listener,
  ): Promise<Requests[Kind][1]> {
    this.waiting += 1;
    this.onWork(true);
    const answer = this.solver.then((client) =>
      client.ask(kind, request, (event) => (event.kind === "progress" ? this.onWork(true, event) : listen?.(event))),
    );
    const entry = kind === "run" || kind === "enter" ? (request as Omit<Entry, "replay">) : undefined;
    this.solver = answer.then(
      () => this.afterwards(entry && { ...entry, replay: "whole" }),
      () => this.afterwards(entry && { ...entry, replay: "bindings" }),
    );
    this.solver.then(() => {
      this.waiting -= 1;
      this.onWork(this.isBusy);
    });
    return answer;
  }

  readonly check: Ask = async (kind, request) => {
    if (this.checker.isLost) {
      this.checker = this.withFiles(new Client(this.module, MEGABYTES_FOR_CHECKS));
    }
    const checker = this.checker;
    const timer = setTimeout(() => checker.stop(), LONGEST_CHECK);
    return checker.ask(kind, request).finally(() => clearTimeout(timer));
  };

  stop(): void {
    this.current.stop();
  }

  /** Lets scripts read a file. */
  shelve(name: string, data: string): void {
    if (this.files.get(name) === data) return;
    this.files.set(name, data);
    this.ask("shelve", { name, data }).catch(() => {});
    this.check("shelve", { name, data }).catch(() => {});
  }

  private withFiles(client: Client): Client {
    this.files.forEach((data, name) => client.ask("shelve", { name, data }).catch(() => {}));
    return client;
  }

  private async afterwards(entry?: Entry): Promise<Client> {
    if (entry && !entry.text.trimStart().startsWith(":")) {
      this.entries = [...this.entries.filter(({ name }) => name === undefined || name !== entry.name), entry];
    }
    while (this.current.isLost) {
      this.current = this.withFiles(new Client(this.module, MEGABYTES));
      await this.restore();
    }
    return this.current;
  }

  /** An entry that loses the worker again, or is stopped, runs less of itself the next time. */
  private async restore(): Promise<void> {
    for (const entry of this.entries) {
      const listen: Listener = (event) => event.kind === "progress" && this.onWork(true, event);
      const refusal = await this.current.ask("restore", entry, listen).catch((error: Refusal) => error);
      if (refusal?.isLost && entry.replay === "nothing") this.entries = this.entries.filter((other) => other !== entry);
      if (refusal) entry.replay = "nothing";
      if (refusal?.isLost) return;
    }
  }
}
