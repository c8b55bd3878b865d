const TICK_MS = 1000;
const FREEZE_MS = 5000;

/** Notices when this process has stood still, after which what it had just read may be long past. */
export class FreezeDetector {
  /** When any code last ran here. A busy process runs plenty, while its timer waits. */
  #ranAt = Date.now();
  #tickedAt = Date.now();
  #lastEndedAt = 0;
  #lateMs = 0;

  start(): void {
    this.#ranAt = this.#tickedAt = Date.now();
    setInterval(() => {
      this.#lateMs = this.lateMs();
      this.#tickedAt = Date.now();
      this.#noteRunning();
    }, TICK_MS).unref();
  }

  since(time: Date): boolean {
    this.#noteRunning();
    return this.#lastEndedAt > time.getTime();
  }

  /** By how much its timer has been late, in all. It grows while the process is overloaded. */
  lateMs(): number {
    return this.#lateMs + Math.max(0, Date.now() - this.#tickedAt - TICK_MS);
  }

  #noteRunning(): void {
    const now = Date.now();
    if (now - this.#ranAt > FREEZE_MS) this.#lastEndedAt = now;
    this.#ranAt = now;
  }
}
