import { HOLE, isKnown } from '../../holes.ts';
import type { Call } from '../../shell/call.ts';
import { both, not } from '../../shell/conditions.ts';
import type { Status } from '../../shell/state.ts';
import { remembered } from '../../remembered.ts';
import { nameOf } from '../../world/paths.ts';
import { program } from '../table.ts';
import { argumentsOf, MakeText, stemOf, wordsOf } from './make-text.ts';
import { findTaskFile, logicalLines, scriptIn, type TaskFile } from './task-file.ts';

interface Rule {
  prerequisites: string[];
  recipe: { text: string; line: number; file: TaskFile }[];
  variables: Record<string, string>;
}

const ASSIGNMENT = /^(?:(?:export|override|private)\s+)*([^\s:#=?+!]+)\s*(:{0,3}=|[?+!]=)\s*(.*)$/s;
const literal = (text: string): string => text.replaceAll('$', '$$$$');

/** A makefile, read and never run: even `make -n` runs things. */
class Makefile {
  readonly rules = new Map<string, Rule>();
  readonly text: MakeText;
  firstTarget?: string;
  private where?: { file: TaskFile; line: number };
  private readonly done = new Set<string>();

  constructor(
    private readonly call: Call,
    private readonly folder: string,
    private readonly fixed: Map<string, string>,
    private readonly dryRun: boolean,
  ) {
    this.text = new MakeText(
      call,
      folder,
      (source) => call.capture(() => this.shell('$(shell)', source)).text,
    );
    const defaults = {
      RM: 'rm -f',
      MAKE: 'make',
      CC: 'cc',
      CXX: 'c++',
      AR: 'ar',
      CURDIR: literal(folder),
    };
    for (const [name, value] of [...Object.entries(defaults), ...fixed])
      this.text.variables.set(name, value);
  }

  read(file: TaskFile): void {
    const { text } = this;
    /** For each open conditional: whether this branch is taken, and whether an earlier one was. */
    const conditions: { now: Status; earlier: Status }[] = [];
    let current: Rule[] = [];
    let defining: { name: string; lines: string[] } | undefined;
    text.variables.set(
      'MAKEFILE_LIST',
      `${text.variables.get('MAKEFILE_LIST') ?? ''} ${literal(file.file)}`,
    );
    for (const { text: raw, line } of logicalLines(file.source)) {
      this.where = { file, line };
      const active = conditions.reduce((status: Status, { now }) => both(status, now), true);
      const statement = raw
        .replace(/\\\n\s*/g, ' ')
        .replace(/(?<!\\)#.*/s, '')
        .trim();
      const [, keyword = '', rest = ''] = /^(\S*)\s*(.*)$/s.exec(
        statement.replace(/^(ifn?eq)\(/, '$1 ('),
      )!;
      if (defining) {
        if (keyword !== 'endef') defining.lines.push(raw);
        else if (active !== false) text.variables.set(defining.name, defining.lines.join('\n'));
        if (keyword === 'endef') defining = undefined;
      } else if (raw.startsWith('\t') && current.length > 0) {
        if (active !== false)
          for (const rule of current)
            rule.recipe.push({ text: raw.slice(1).replaceAll('\n\t', '\n'), line, file });
      } else if (/^ifn?(?:eq|def)$/.test(keyword)) {
        const now = active !== false && this.holds(keyword, rest);
        conditions.push({ now, earlier: now });
      } else if (keyword === 'else') {
        const { earlier } = conditions.pop() ?? {};
        const [, inner = '', test = ''] = /^(\w*)\s*(.*)$/s.exec(rest)!;
        const own = inner ? this.holds(inner, test) : true;
        conditions.push({
          now: both(not(earlier), own),
          earlier: not(both(not(earlier), not(own))),
        });
      } else if (keyword === 'endif') conditions.pop();
      else if (keyword === 'define') defining = { name: wordsOf(rest)[0] ?? '', lines: [] };
      else if (active !== false && statement !== '')
        current = this.readStatement(statement, keyword, rest, active);
    }
  }

  private holds(keyword: string, rest: string): Status {
    const sides = keyword.endsWith('def')
      ? [`$(${rest})`, '']
      : rest.startsWith('(')
        ? argumentsOf(rest.slice(1, -1))
        : (rest.match(/"[^"]*"|'[^']*'/g) ?? []).map((side) => side.slice(1, -1));
    const [a = '', b = ''] = sides.map((side) => this.text.expand(side).trim());
    return isKnown(a + b) ? (a === b) === (keyword === 'ifeq' || keyword === 'ifndef') : undefined;
  }

  /** Gives the rules that the following recipe lines belong to. */
  private readStatement(statement: string, keyword: string, rest: string, active: Status): Rule[] {
    const { text } = this;
    const [, name, operator, value] = ASSIGNMENT.exec(statement) ?? [];
    if (name !== undefined) return (this.assign(text.expand(name), operator!, value!, active), []);
    if (/^[-s]?include$/.test(keyword)) {
      for (const path of wordsOf(text.expand(rest))) {
        const included = isKnown(path)
          ? findTaskFile(this.call, this.folder, [path], false)
          : undefined;
        if (included) this.call.analysis.budget.nested(() => this.read(included));
        text.incomplete ||= !isKnown(path) || path.includes('*');
      }
      return [];
    }
    const [, head = '', inline] = /^([^;]*)(?:;(.*))?$/s.exec(statement)!;
    const [, targets, needs = ''] = /^([^:]*)::?(.*)$/s.exec(text.expand(head)) ?? [];
    const [, own, , ownValue = ''] = ASSIGNMENT.exec(needs.trim()) ?? [];
    return wordsOf(targets ?? '').map((target) => {
      const rule = remembered(this.rules, target, () => ({
        prerequisites: [],
        recipe: [],
        variables: {},
      }));
      if (own === undefined) rule.prerequisites.push(...wordsOf(needs.replace('|', ' ')));
      else rule.variables[own] = ownValue;
      if (inline !== undefined) rule.recipe.push({ text: inline, ...this.where! });
      if (!/^\.|%/.test(target)) this.firstTarget ??= target;
      return rule;
    });
  }

  private assign(name: string, operator: string, value: string, active: Status): void {
    const { text } = this;
    if (this.fixed.has(name) || (operator === '?=' && text.has(name))) return;
    const expanded =
      operator === '!='
        ? literal(text.expand(`$(shell ${value})`))
        : operator[0] === ':'
          ? literal(text.expand(value))
          : value;
    const assigned = active ? expanded : HOLE.unknown;
    text.variables.set(
      name,
      operator === '+=' ? `${text.variables.get(name) ?? ''} ${assigned}`.trim() : assigned,
    );
  }

  build(target: string, inherited: Record<string, string> = {}): void {
    if (this.done.has(target)) return;
    this.done.add(target);
    const exact = this.rules.get(target);
    const [pattern = '', general] = exact?.recipe.length
      ? []
      : ([...this.rules].find(
          ([name, rule]) =>
            name.includes('%') && name !== '%' && rule.recipe.length > 0 && stemOf(name, target),
        ) ?? []);
    const stem = stemOf(pattern, target) ?? '';
    const needs = [
      ...(general?.prerequisites.map((name) => name.replace('%', () => stem)) ?? []),
      ...(exact?.prerequisites ?? []),
    ];
    const variables = { ...inherited, ...exact?.variables };
    for (const name of needs) this.call.analysis.budget.nested(() => this.build(name, variables));

    const locals = {
      ...variables,
      '@': target,
      '<': needs[0] ?? '',
      '^': needs.join(' '),
      '?': needs.join(' '),
      '*': stem,
      '@F': nameOf(target),
      '@D': target.replace(/\/?[^/]*$/, '') || '.',
    };
    const recipe = (general ?? exact)?.recipe ?? [];
    const scripts =
      this.rules.has('.ONESHELL') && recipe[0]
        ? [
            {
              ...recipe[0],
              text: recipe.map((step) => step.text.replace(/^[\s@+-]+/, '')).join('\n'),
            },
          ]
        : recipe;
    for (const step of scripts) {
      this.where = step;
      // Each line of a `define` is a command of its own.
      const lines = logicalLines(this.text.expand(step.text, locals)).map(({ text }) => text);
      const runs = !this.dryRun || /^[\s@-]*\+|\$[({]MAKE[)}]/.test(step.text);
      for (const source of !runs ? [] : scripts === recipe ? lines : [lines.join('\n')])
        this.shell(`recipe ${target}`, source.replace(/^[\s@+-]+/, ''));
    }
  }

  private shell(name: string, source: string): void {
    const { file, line } = this.where!;
    const exported = [...this.text.variables]
      .filter(([, value]) => !value.includes('$'))
      .slice(0, 200);
    const env = {
      ...(file.source.includes('export') && Object.fromEntries(exported)),
      MAKEFLAGS: this.dryRun ? 'n' : '',
    };
    this.call.shell(scriptIn(file, `${nameOf(file.file)} ${name}`, source, line), {
      cwd: this.folder,
      env,
    });
  }
}

export const make = program(
  'C|directory= f|file|makefile= n|just-print|dry-run|recon q|question I= j|jobs=? l=? o= W= v|version h|help',
  (call, options) => {
    const folder = options
      .values('C')
      .reduce((outer, next) => (next.startsWith('/') ? next : `${outer}/${next}`), '.');
    const named = options.value('f');
    const piped =
      named === '-'
        ? {
            ...call.readScript('-')!,
            file: '/dev/stdin',
            fresh: true,
            folder: call.files.locate(folder).path,
          }
        : undefined;
    const file = options.has('v', 'h')
      ? undefined
      : (piped ??
        findTaskFile(
          call,
          folder,
          named === undefined ? ['GNUmakefile', 'makefile', 'Makefile'] : [named],
          false,
        ));
    if (file) {
      const fixed = new Map(
        options.operands
          .filter((word) => word.includes('='))
          .map((word) => [word.split(/:?=/, 1)[0]!, word.slice(word.indexOf('=') + 1)]),
      );
      const makefile = new Makefile(
        call,
        file.folder,
        fixed,
        options.has('n', 'q') || call.state.exported('MAKEFLAGS') === 'n',
      );
      makefile.read(file);
      const goals = options.operands.filter(
        (word) => !word.includes('=') && !/^[\d\uFDD3]+$/.test(word),
      );
      if (!goals.every(isKnown))
        call.emit({ kind: 'run-unknown', cause: 'unknown', detail: 'the make target' });
      for (const goal of goals.length > 0
        ? goals
        : [makefile.text.variables.get('.DEFAULT_GOAL') ?? makefile.firstTarget ?? ''])
        makefile.build(goal);
    }
    return call.runsUnseen();
  },
);
