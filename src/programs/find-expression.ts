import { isKnown } from '../holes.ts';
import type { Budget } from '../limits.ts';
import { both, either, not } from '../shell/conditions.ts';
import type { Status } from '../shell/state.ts';
import type { Disk, Node } from '../world/disk.ts';
import { Pattern } from '../world/pattern.ts';
import { lastName } from './transfer.ts';
import { simpleRegex } from './regex.ts';

/** One file as `find` sees it. Without a node, it stands for any file. */
export interface Visit {
  path: string;
  disk: Disk;
  node?: Node;
  pruned?: boolean;
  /** Does an action. It is not `sure` when it depends on a test that we cannot decide. */
  act(action: Action, sure: boolean): Status;
}

export type Action =
  | { type: 'print'; end: string; file?: string; formatted?: boolean }
  | { type: 'delete' }
  | { type: 'exec'; argv: string[]; batch: boolean; inFolder: boolean };

type Test = (visit: Visit, sure: boolean) => Status;

export interface FindExpression {
  test: Test;
  actions: Action[];
  minDepth: number;
  maxDepth: number;
  depthFirst: boolean;
}

const TYPES: Record<string, string> = { f: 'file', d: 'directory', l: 'link' };
const TAKES_VALUE =
  /^-(?:[acm](?:time|min|newer)|B\w+|newer\w*|size|perm|user|group|[ug]id|links|inum|samefile|i?lname|fstype|xtype|used|regextype|context|flags)$/;
const ALWAYS_TRUE =
  /^-(?:true|xdev|mount|noleaf|daystart|follow|regextype|ignore_readdir_race|(?:no)?warn)$/;

const ofKnown =
  (decide: (visit: Visit, node: Node) => Status): Test =>
  (visit) =>
    visit.node && decide(visit, visit.node);

function isEmpty({ disk }: Visit, node: Node): Status {
  if (node.type === 'directory') return disk.entries(node).length === 0;
  return (
    node.type === 'file' &&
    (node.content || node.origin === undefined
      ? undefined
      : disk.facts.stat(node.origin)?.size === 0)
  );
}

export function parseFindExpression(words: string[], budget: Budget): FindExpression {
  const found: FindExpression = {
    test: () => true,
    actions: [],
    minDepth: 0,
    maxDepth: Infinity,
    depthFirst: false,
  };
  let at = 0;
  const next = (): string => words[at++] ?? '';
  const action = (what: Action): Test => (
    found.actions.push(what),
    (visit, sure) => visit.act(what, sure)
  );

  function primary(): Test {
    const word = next();
    if (word === '!' || word === '-not') {
      const inner = budget.nested(primary);
      return (visit, sure) => not(inner(visit, sure));
    }
    if (word === '(') {
      const inner = budget.nested(disjunction);
      at++;
      return inner;
    }
    if (/^-i?(?:name|path|wholename)$/.test(word)) {
      const source = next();
      const byName = /^-i?name$/.test(word);
      const pattern = new Pattern(
        source.replace(/\\.|\(/g, (match) => (match === '(' ? '\\(' : match)),
        budget,
        word[1] === 'i',
      );
      return isKnown(source)
        ? ofKnown(({ path }) => pattern.matches(byName ? lastName(path) : path))
        : () => undefined;
    }
    if (/^-(?:exec|ok)(?:dir)?$/.test(word)) {
      const start = at;
      while (
        at < words.length &&
        words[at] !== ';' &&
        !(words[at] === '+' && words[at - 1] === '{}')
      )
        at++;
      return action({
        type: 'exec',
        argv: words.slice(start, at),
        batch: next() === '+',
        inFolder: word.endsWith('dir'),
      });
    }
    if (/^-f?(?:print[0f]?|ls)$/.test(word)) {
      const file = word[1] === 'f' ? next() : undefined;
      const format = word.endsWith('printf') ? next() : word.endsWith('ls') ? '' : '%p\\n';
      return action({
        type: 'print',
        end: word.endsWith('0') ? '\0' : '\n',
        file,
        formatted: format !== '%p\\n',
      });
    }
    switch (word) {
      case '-type': {
        const types = new Set(
          next()
            .split(',')
            .map((letter) => TYPES[letter] ?? 'other'),
        );
        return ofKnown((_, node) => types.has(node.type));
      }
      case '-regex':
      case '-iregex': {
        const source = next();
        // Dialects differ on these characters.
        return ofKnown(({ path }) =>
          /[+?(|{]/.test(source)
            ? undefined
            : simpleRegex(`^${source}$`, false, word === '-iregex' ? 'i' : '', [path])?.test(path),
        );
      }
      case '-empty':
        return ofKnown(isEmpty);
      case '-prune':
        return (visit, sure) => ((visit.pruned ||= sure), true);
      case '-delete':
        found.depthFirst = true;
        return action({ type: 'delete' });
      case '-depth':
      case '-d':
        found.depthFirst = true;
        return () => true;
      case '-maxdepth':
        found.maxDepth = Number(next());
        return () => true;
      case '-mindepth':
        found.minDepth = Number(next()) || 0;
        return () => true;
      case '-false':
        return () => false;
      default:
        if (TAKES_VALUE.test(word)) at++;
        return () => ALWAYS_TRUE.test(word) || undefined;
    }
  }

  function conjunction(): Test {
    const tests: Test[] = [];
    while (at < words.length && !/^(?:-or?|\)|,)$/.test(words[at]!)) {
      if (words[at] === '-a' || words[at] === '-and') at++;
      else tests.push(primary());
    }
    return (visit, sure) =>
      tests.reduce(
        (status: Status, test) =>
          status !== false && both(status, test(visit, sure && status === true)),
        true,
      );
  }

  function disjunction(): Test {
    const tests = [{ test: conjunction(), always: false }];
    while (/^(?:-or?|,)$/.test(words[at] ?? ''))
      tests.push({ always: next() === ',', test: conjunction() });
    return (visit, sure) =>
      tests.reduce(
        (status: Status, { test, always }) =>
          always
            ? test(visit, sure)
            : status === true || either(status, test(visit, sure && status === false)),
        false,
      );
  }

  const test = disjunction();
  if (found.actions.length > 0) return { ...found, test };
  const print = action({ type: 'print', end: '\n' });
  return {
    ...found,
    test(visit, sure) {
      const status = test(visit, sure);
      return status !== false && print(visit, status === true);
    },
  };
}
