/** Lets a worker sleep until something happens. A ring that nobody was waiting for ends the next wait at once. */
export class Bell {
  #isRung = false;
  #wake?: () => void;

  ring(): void {
    this.#isRung = true;
    this.#wake?.();
  }

  async wait(timeoutMs: number): Promise<void> {
    if (!this.#isRung) {
      let timer: NodeJS.Timeout | undefined;
      await new Promise<void>((resolve) => {
        this.#wake = resolve;
        timer = setTimeout(resolve, Math.max(timeoutMs, 0));
      });
      clearTimeout(timer);
    }
    this.#isRung = false;
  }
}
