/**
 * Work is counted, not timed, so a busy machine gives the same verdict. The clock is only a
 * backstop.
 */
export const LIMITS = {
  payload: { max: 16 * 2 ** 20, unit: 'bytes in a hook payload' },
  source: { max: 2 ** 20, unit: 'characters in a command or script' },
  tokens: { max: 200_000, unit: 'words and operators' },
  commands: { max: 30_000, unit: 'commands in the text' },
  pipeline: { max: 500, unit: 'stages in a pipeline' },
  nesting: { max: 100, unit: 'levels of nesting or recursion' },
  fields: { max: 100_000, unit: 'words from one expansion' },
  value: { max: 2 ** 22, unit: 'characters in one value' },
  text: { max: 2 ** 26, unit: 'characters expanded, matched or copied' },
  steps: { max: 100_000, unit: 'evaluation steps' },
  files: { max: 250_000, unit: 'files visited' },
  links: { max: 40, unit: 'symbolic links in a path' },
  git: { max: 200, unit: 'git queries' },
  time: { max: 5000, unit: 'milliseconds' },
  gitTime: { max: 1500, unit: 'milliseconds for one git query' },
} as const;

export type LimitName = keyof typeof LIMITS;

export const withCommas = (count: number): string => String(count).replace(/\B(?=(\d{3})+$)/g, ',');

export class LimitError extends Error {
  readonly limit: LimitName;

  constructor(limit: LimitName) {
    super(`more than ${withCommas(LIMITS[limit].max)} ${LIMITS[limit].unit}`);
    this.limit = limit;
  }
}

export function within(limit: LimitName, amount: number): void {
  if (amount > LIMITS[limit].max) throw new LimitError(limit);
}

const SPENDS_PER_CLOCK_READ = 256;

/** The work that one check has done so far. */
export class Budget {
  private readonly spent = { tokens: 0, commands: 0, text: 0, steps: 0, files: 0, git: 0 };
  private readonly deadline: number;
  private spends = 0;
  private depth = 0;

  constructor(milliseconds: number = LIMITS.time.max) {
    this.deadline = Date.now() + milliseconds;
  }

  spend(limit: keyof Budget['spent'], amount = 1): void {
    within(limit, (this.spent[limit] += amount));
    if (++this.spends % SPENDS_PER_CLOCK_READ === 0) this.millisecondsLeft();
  }

  get steps(): number {
    return this.spent.steps;
  }

  millisecondsLeft(): number {
    const left = this.deadline - Date.now();
    if (left <= 0) throw new LimitError('time');
    return left;
  }

  nested<T>(action: () => T): T {
    within('nesting', this.depth + 1);
    this.depth++;
    try {
      return action();
    } finally {
      this.depth--;
    }
  }
}
