import { jsonc } from '../jsonc.ts';

type JsonPath = (string | number)[];

/** Changes one value, keeping the file's comments, indentation, line ends and byte order mark. */
export function setValue(source: string, path: JsonPath, value: unknown): string {
  const { modify, applyEdits, format, parseTree, findNodeAtLocation, createScanner } = jsonc();
  const [, mark = '', text = ''] = /^(\uFEFF?)(.*)$/s.exec(source)!;
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
  const options = {
    insertSpaces: indent[0] === ' ',
    tabSize: indent.length,
    eol: text.includes('\r\n') ? '\r\n' : '\n',
  };
  if (value !== undefined) {
    const [edit] = modify(text, path, value, {});
    const edited = applyEdits(text, [edit!]);
    // Formatting only what is new leaves the user's own lines as they were. What was empty is new
    // as a whole.
    const wasEmpty =
      /[[{]/.test(text[edit!.offset - 1] ?? '') &&
      /^[\]}]/.test(text.slice(edit!.offset + edit!.length));
    const range = {
      offset: edit!.offset - Number(wasEmpty),
      length: edit!.content.length + 2 * Number(wasEmpty),
    };
    return (
      mark +
      applyEdits(
        edited,
        format(edited, range, options).filter(
          (each) => each.offset > range.offset && each.offset < range.offset + range.length,
        ),
      )
    );
  }
  // The library's own removal takes neighbouring comments with it, so only the value and one comma
  // are cut.
  const found = findNodeAtLocation(parseTree(text, [], { allowTrailingComma: true })!, path)!;
  const node = found.parent?.type === 'property' ? found.parent : found;
  const siblings = node.parent!.children!;
  const commaAfter = ({ offset, length }: typeof node): number[] => {
    const scanner = createScanner(text, true);
    scanner.setPosition(offset + length);
    scanner.scan();
    return text[scanner.getTokenOffset()] === ',' ? [scanner.getTokenOffset()] : [];
  };
  const [comma] = [
    ...commaAfter(node),
    ...siblings.slice(0, siblings.indexOf(node)).slice(-1).flatMap(commaAfter),
  ];
  const before = text.slice(0, node.offset);
  const start =
    /\/\/.*\s*$/.test(before.slice(-500)) &&
    !/^,?[ \t]*\r?\n/.test(text.slice(node.offset + node.length))
      ? node.offset
      : before.trimEnd().length;
  const cuts = [
    { offset: start, length: node.offset + node.length - start, content: '' },
    ...(comma === undefined ? [] : [{ offset: comma, length: 1, content: '' }]),
  ];
  return mark + applyEdits(text, cuts);
}
