import { LIMITS } from '../limits.ts';

const NEWLINE = 10;

/**
 * The lines of a stream of any size. A line longer than a payload may be comes as undefined, and is
 * never held whole.
 */
export async function* boundedLines(
  stream: AsyncIterable<Buffer>,
): AsyncGenerator<string | undefined> {
  let pieces: Buffer[] = [];
  let length = 0;
  const add = (piece: Buffer): void => {
    length += piece.length;
    if (length > LIMITS.payload.max) pieces = [];
    else pieces.push(piece);
  };
  const take = (): string | undefined => {
    const line =
      length > LIMITS.payload.max ? undefined : new TextDecoder().decode(Buffer.concat(pieces));
    [pieces, length] = [[], 0];
    return line;
  };
  for await (const chunk of stream) {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE, start)) {
      add(chunk.subarray(start, end));
      start = end + 1;
      yield take();
    }
    add(chunk.subarray(start));
  }
  if (length > 0) yield take();
}
