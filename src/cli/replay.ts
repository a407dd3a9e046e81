import { createReadStream, existsSync, statSync } from 'node:fs';
import type FastGlob from 'fast-glob';
import type { Finding } from '../decision.ts';
import { TranscriptReader, transcriptFolders } from '../hosts/transcripts.ts';
import { lazily } from '../lazily.ts';
import { counted, printable, shorten } from '../policy/message.ts';
import { quietly } from '../store/private-files.ts';
import { redact } from '../store/redact.ts';
import { startTreeSitter } from '../syntax/tree-sitter.ts';
import { here } from './here.ts';
import { boundedLines } from './lines.ts';
import { PastConversation, type Outcome } from './past-conversation.ts';
import { paintVerdict, print, printJson, readArguments, type Command } from './terminal.ts';

const fastGlob = lazily<typeof FastGlob>('fast-glob');
const EXAMPLES = 3;
const BAR = { width: 30, after: 1000, every: 100 };

/** Only counts and a few examples are kept, so memory stays flat. */
interface Report {
  transcripts: number;
  calls: number;
  stopped: number;
  /** Calls that would have passed with a notice, as far as the transcript shows. */
  notices: number;
  unreadableLines: number;
  unreadableFiles: string[];
  rules: Record<string, { verdict: Finding['verdict']; count: number; examples: string[] }>;
}

function transcriptsIn(path: string): string[] {
  return statSync(path).isDirectory()
    ? fastGlob()
        .sync('**/*.jsonl', {
          cwd: path,
          absolute: true,
          dot: true,
          followSymbolicLinks: false,
          suppressErrors: true,
        })
        .toSorted()
    : [path];
}

function tally(report: Report, { finding, step, notice }: Outcome): void {
  report.calls++;
  report.notices += Number(notice);
  if (!finding) return;
  report.stopped++;
  const group = (report.rules[finding.rule] ??= {
    verdict: finding.verdict,
    count: 0,
    examples: [],
  });
  const example = shorten(redact(step.slice(0, 1000)), 160);
  if (group.examples.length < EXAMPLES && !group.examples.includes(example))
    group.examples.push(example);
  if (finding.verdict === 'deny') group.verdict = 'deny';
  group.count++;
}

function progressBar(total: number): (done: number) => void {
  let drawAt = Date.now() + BAR.after;
  return (done) => {
    if (!process.stderr.isTTY || (Date.now() < drawAt && done < Infinity)) return;
    drawAt = Date.now() + BAR.every;
    const share = Math.min(done / total, 1);
    process.stderr.write(
      done === Infinity
        ? '\r\x1b[K'
        : `\r[${'#'.repeat(share * BAR.width).padEnd(BAR.width, '.')}] ${Math.floor(share * 100)}%`,
    );
  };
}

function show(report: Report): void {
  const share = (count: number): string => `${((100 * count) / (report.calls || 1)).toFixed(2)}%`;
  print(
    `${counted(report.calls, 'call')} in ${counted(report.transcripts, 'transcript')}. lookfirst would have stopped ${report.stopped.toLocaleString('en')} (${share(report.stopped)}).`,
  );
  for (const [rule, { verdict, count, examples }] of Object.entries(report.rules).toSorted(
    ([, a], [, b]) => b.count - a.count,
  )) {
    print(
      `\n${paintVerdict(verdict, verdict.padEnd(4))}  ${printable(rule)}  ${counted(count, 'call')} (${share(count)})\n${examples.map((example) => `      ${example}`).join('\n')}`,
    );
  }
  if (report.notices > 0)
    print(
      `\n${counted(report.notices, 'call')} would have swept away the agent's own edits, and passed with a notice.`,
    );
  if (report.unreadableLines > 0)
    print(`\n${counted(report.unreadableLines, 'line')} could not be read.`);
  for (const failure of report.unreadableFiles) print(printable(failure));
  print(
    "\nEach call was judged against today's disk, with that transcript's own edits laid over it, and each question\nwas taken as answered with yes. Your own unsaved work of that day cannot be known. Nothing was run or sent.",
  );
}

export const replay: Command = async (args) => {
  const { values, positionals } = readArguments(args, { json: { type: 'boolean' } });
  const usual = transcriptFolders(here().folders, process.env);
  const files = (
    positionals.length > 0 ? positionals : usual.filter((folder) => existsSync(folder))
  ).flatMap(transcriptsIn);
  if (files.length === 0 && !values.json)
    return (
      print(
        `No transcripts were found in ${printable((positionals.length > 0 ? positionals : usual).join(', '))}.`,
      ),
      0
    );
  await startTreeSitter();
  const report: Report = {
    transcripts: files.length,
    calls: 0,
    stopped: 0,
    notices: 0,
    unreadableLines: 0,
    unreadableFiles: [],
    rules: {},
  };
  const draw = progressBar(
    files.reduce((sum, file) => sum + (quietly(() => statSync(file).size) ?? 0), 0),
  );
  let done = 0;
  for (const file of files) {
    const reader = new TranscriptReader();
    const stream = createReadStream(file);
    try {
      const conversation = new PastConversation(statSync(file).birthtimeMs || Infinity);
      for await (const line of boundedLines(stream)) {
        const calls = line?.trim() === '' ? [] : quietly(() => reader.callsIn(JSON.parse(line!)));
        if (!calls) report.unreadableLines++;
        for (const requests of calls ?? []) tally(report, conversation.judge(requests));
        draw(done + stream.bytesRead);
      }
    } catch (error) {
      report.unreadableFiles.push(`${file} could not be read: ${(error as Error).message}`);
    }
    done += stream.bytesRead;
  }
  draw(Infinity);
  if (values.json) printJson(report);
  else show(report);
  return 0;
};
