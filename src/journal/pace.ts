const SLICE_MILLISECONDS = 20;

/** Cuts long work into slices, so that the resident process can answer others in between. */
export class Pace {
  private readonly deadline: number;
  private sliceEnd = Date.now() + SLICE_MILLISECONDS;

  constructor(milliseconds: number) {
    this.deadline = Date.now() + milliseconds;
  }

  get needsPause(): boolean {
    return Date.now() > this.sliceEnd;
  }

  get isLate(): boolean {
    return Date.now() > this.deadline;
  }

  async pause(): Promise<void> {
    await new Promise((resolve) => setImmediate(resolve));
    this.sliceEnd = Date.now() + SLICE_MILLISECONDS;
  }
}
