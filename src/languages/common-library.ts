import { derivedHole, HOLE, isKnown } from '../holes.ts';
import type { Api } from './interpreter.ts';
import { operate, textOf, truthOf, type Value } from './values.ts';

/** A method of a string that is fully known. */
export const onText =
  (change: (text: string, ...args: Value[]) => Value): Api =>
  (_, { self, args }) => {
    const text = textOf(self);
    return isKnown(text) && args.flat().every((value) => isKnown(textOf(value)))
      ? change(text, ...args)
      : derivedHole(text);
  };

export const firstArgument: Api = (_, { args }) => args[0];
export const itself: Api = (_, { self }) => self;
export const decoded = (value: Value, encoding: 'base64' | 'hex'): string =>
  isKnown(textOf(value))
    ? Buffer.from(textOf(value), encoding).toString()
    : derivedHole(textOf(value));

const eachItem =
  (keep: (result: Value, item: Value) => Value[]): Api =>
  (runtime, { self, args: [callback] }, interpreter) =>
    interpreter.items(self).flatMap((item, at) => {
      const invoke = (): Value =>
        interpreter.invoke(callback, { args: [item, at], named: new Map() });
      return keep(item === undefined ? runtime.perhaps(invoke) : invoke(), item);
    });

/**
 * Methods of plain values. Python's names and JavaScript's do not clash, so one table serves both.
 */
export const COMMON: Record<string, Api> = {
  'string.endswith string.endsWith': onText((text, end) =>
    [end].flat().some((each) => text.endsWith(textOf(each))),
  ),
  'string.startswith string.startsWith': onText((text, start) =>
    [start].flat().some((each) => text.startsWith(textOf(each))),
  ),
  'string.includes list.includes': (_, { self, args }) => operate('in', [args[0], self]),
  'string.strip string.trim': onText((text, characters) =>
    characters === undefined ? text.trim() : undefined,
  ),
  'string.lower string.toLowerCase': onText((text) => text.toLowerCase()),
  'string.split': onText((text, separator) =>
    separator === undefined ? text.trim().split(/\s+/) : text.split(textOf(separator)),
  ),
  'string.splitlines': onText((text) => text.replace(/\n$/, '').split('\n')),
  'string.format': (_, { self, args, named }) => {
    const rest = [...args];
    return textOf(self).replace(/\{(\w*)\}/g, (__, key: string) =>
      textOf(key === '' ? rest.shift() : (named.get(key) ?? args[Number(key)])),
    );
  },
  'string.join': (_, { self, args }, interpreter) =>
    interpreter.items(args[0]).map(textOf).join(textOf(self)),
  'list.join': (_, { self, args: [separator = ','] }, interpreter) =>
    interpreter.items(self).map(textOf).join(textOf(separator)),
  'string.encode string.decode string.toString list.sort': itself,
  'list.slice string.slice': (_, { self, args }) =>
    args.length === 1 ? operate('slice', [self, args[0]]) : undefined,
  'list.concat': (_, { self, args }) => [self, ...args].flat(),
  'list.append list.push list.add': (runtime, { self, args }) =>
    void (
      Array.isArray(self) &&
      self.push(
        ...args.map((value) =>
          runtime.doubt > 0 && runtime.spelled(value) === undefined ? undefined : value,
        ),
      )
    ),
  'list.extend': (_, { self, args }, interpreter) =>
    void (Array.isArray(self) && self.push(...interpreter.items(args[0]).slice(0, 1000))),
  'list.forEach list.map': eachItem((result) => [result]),
  'list.filter': eachItem((result, item) =>
    truthOf(result) === false ? [] : [truthOf(result) && item],
  ),
  'file.write file.writelines file.end': (runtime, { self, args }) =>
    runtime.writeTo(self, args[0]),
  'file.read': (runtime, { self }) => runtime.read(self),
  'file.readlines': (runtime, { self }) => [derivedHole(runtime.read(self))],
  'file.close': (runtime, { self }) => runtime.close(self),
  'response.read response.text': () => HOLE.download,
  'str String os.fspath': (_, { args }) => textOf(args[0]),
  'eval exec Function': (runtime, { args }) => runtime.evaluate(textOf(args[0])),
};
