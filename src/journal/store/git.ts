import type { Environment } from '../../folders.ts';
import { childProcess, gitLaunch } from '../../world/spawn.ts';
import { toText, type BytePath } from '../names.ts';

const TIMEOUT_MILLISECONDS = 15_000;
const OUTPUT_BYTES = 2 ** 30;

/** Git ran and said no, as opposed to not answering. */
export class GitRefused extends Error {}

export interface GitPlace {
  gitDirectory: BytePath;
  workTree: BytePath;
  /** One more folder of objects to read from. */
  alternate?: string;
}

/** Runs git's plumbing in one repository, as inertly as analysis does. Text is bytes here too. */
export class Git {
  constructor(
    readonly place: GitPlace,
    private readonly env: Environment,
  ) {}

  /** Throws with git's own words if it fails, or exits with a code above `worstCode`. */
  bytes(args: string[], input: BytePath | Buffer = '', worstCode = 0): Promise<Buffer> {
    const { gitDirectory, workTree, alternate } = this.place;
    const query = { gitDirectory: toText(gitDirectory), workTree: toText(workTree), args };
    const launch = gitLaunch({ ...query, config: [] }, this.env);
    // The quotes keep a colon in the path from splitting it.
    const alternates = alternate && JSON.stringify(alternate);
    const env = { ...launch.env, GIT_ALTERNATE_OBJECT_DIRECTORIES: alternates };
    const limits = { timeout: TIMEOUT_MILLISECONDS, maxBuffer: OUTPUT_BYTES };
    const options = { ...limits, cwd: query.workTree, env, encoding: 'buffer' as const };
    return new Promise((resolve, reject) => {
      const git = childProcess().execFile('git', launch.args, options, (error, stdout, stderr) => {
        const code = error ? error.code : 0;
        if (typeof code !== 'number') reject(new Error(`git ${args[0]} did not answer`));
        else if (code <= worstCode) resolve(stdout);
        else reject(new GitRefused(`git ${args[0]} failed: ${stderr.toString().trim()}`));
      });
      // Git may stop reading early, and its exit code then says why.
      git.stdin?.on('error', () => {});
      git.stdin?.end(typeof input === 'string' ? Buffer.from(input, 'latin1') : input);
    });
  }

  async lines(args: string[], input: string[] = [], worstCode = 0): Promise<string[]> {
    return this.split('\n', args, input, worstCode);
  }

  /** For commands that are given `-z`. */
  async fields(args: string[], input: string[] = [], worstCode = 0): Promise<BytePath[]> {
    return this.split('\0', args, input, worstCode);
  }

  /** The paths that a `--raw` diff names, each with its old and new blob. */
  async differences(command: string, revisions: string[]): Promise<Difference[]> {
    const options = ['-r', '-z', '--raw', '--no-abbrev', '--no-renames', '--ignore-submodules'];
    const fields = await this.fields([command, ...options, ...revisions, '--']);
    const blob = (id = ''): string | undefined => (/^0+$/.test(id) ? undefined : id);
    const differences: Difference[] = [];
    for (let at = 0; at < fields.length; at += 2) {
      const [, mode = '', from, to] = fields[at]!.split(' ');
      differences.push({ path: fields[at + 1]!, mode, from: blob(from), to: blob(to) });
    }
    return differences;
  }

  private async split(
    end: string,
    args: string[],
    input: string[],
    worstCode: number,
  ): Promise<string[]> {
    const output = await this.bytes(args, input.map((item) => item + end).join(''), worstCode);
    return output.toString('latin1').split(end).filter(Boolean);
  }
}

export interface Difference {
  /** From the work tree's root. */
  path: BytePath;
  mode: string;
  from?: string;
  to?: string;
}

export const EMPTY_TREE = {
  sha1: '4b825dc642cb6eb9a060e54bf8d69288fbee4904',
  sha256: '6ef19b41225c5369f1c104d45d8d85efa9b057b53b14b4b9b939dd74decc5321',
};
