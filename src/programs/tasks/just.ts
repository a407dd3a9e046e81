import { HOLE, isKnown } from '../../holes.ts';
import { within } from '../../limits.ts';
import type { Call } from '../../shell/call.ts';
import { childOf, nameOf, parentOf } from '../../world/paths.ts';
import { Stream } from '../../world/stream.ts';
import { program } from '../table.ts';
import { findTaskFile, logicalLines, scriptIn, type TaskFile } from './task-file.ts';

interface Recipe {
  parameters: string[];
  dependencies: string[];
  attributes: string;
  body: { text: string; line: number }[];
  file: TaskFile;
}

type Scope = Record<string, string>;

const STRING = String.raw`'[^']*'|"(?:[^"\\]|\\.)*"|\x60[^\x60]*\x60`;
const TERM = new RegExp(String.raw`${STRING}|[\w-]+\s*\([^()]*\)|[\w-]+|\S`, 'g');
const HEADER = new RegExp(
  String.raw`^@?([\w-]+)((?:\s+[+*$]*[\w-]+(?:=(?:${STRING}|\([^)]*\)|[\w-]+))?)*)\s*:(?!=)([^#]*)`,
);
const PARAMETER = new RegExp(String.raw`[+*$]*[\w-]+(?:=(?:${STRING}|\([^)]*\)|[\w-]+))?`, 'g');

class Justfile {
  readonly recipes = new Map<string, Recipe>();
  private readonly definitions = new Map<string, string>();
  private readonly aliases = new Map<string, string>();
  private readonly done = new Set<string>();

  constructor(
    private readonly call: Call,
    private readonly main: TaskFile,
    private readonly folder: string,
    private readonly values: Scope,
  ) {
    this.read(main);
  }

  private read(file: TaskFile): void {
    let recipe: Recipe | undefined;
    let attributes = '';
    for (const { text, line } of logicalLines(file.source)) {
      if (/^(?:\s|$)/.test(text)) {
        recipe?.body.push({ text, line });
        continue;
      }
      const [, kind, name, value] =
        /^(?:(export|alias|set)\s+)?([\w-]+)\s*:=\s*(.*)$/s.exec(text) ?? [];
      const [, recipeName, parameters = '', dependencies = ''] = HEADER.exec(text) ?? [];
      const imported = /^import\??\s+['"](.*)['"]/.exec(text)?.[1];
      const other =
        imported === undefined
          ? undefined
          : findTaskFile(this.call, parentOf(file.file), [imported], false);
      recipe = undefined;
      if (other) this.call.analysis.budget.nested(() => this.read(other));
      else if (name !== undefined)
        (kind === 'alias' ? this.aliases : this.definitions).set(name, value!.trim());
      else if (recipeName !== undefined) {
        recipe = {
          parameters: parameters.match(PARAMETER) ?? [],
          dependencies: dependencies.match(/\([^)]*\)|[\w-]+/g) ?? [],
          attributes,
          body: [],
          file,
        };
        this.recipes.set(recipeName, recipe);
      }
      attributes = /^[[#]/.test(text) ? attributes + text : '';
    }
  }

  /** Strings, names and a few functions, joined by `+` and `/`. Anything else is unknown. */
  private evaluate(expression: string, scope: Scope): string {
    const terms: string[] = expression.match(TERM) ?? [];
    const used = terms.slice(0, terms.indexOf('#') >>> 0).filter((term) => !/^[+()]$/.test(term));
    if (used.includes('if')) return HOLE.unknown;
    const text = used
      .map((term) => this.call.analysis.budget.nested(() => this.term(term, scope)))
      .join('');
    within('value', text.length);
    return text;
  }

  private term(term: string, scope: Scope): string {
    const { call } = this;
    if (term === '/') return term;
    if (/^['"]./s.test(term))
      return term[0] === '"' ? term.slice(1, -1).replace(/\\(["\\])/g, '$1') : term.slice(1, -1);
    if (/^`./s.test(term))
      return call
        .capture(() =>
          call.shell(scriptIn(this.main, 'justfile', term.slice(1, -1), 1), { cwd: this.folder }),
        )
        .text.trim();
    const [, name, rest] = /^([\w-]+)\s*\((.*)\)$/s.exec(term) ?? [];
    if (name === undefined)
      return Object.hasOwn(scope, term)
        ? scope[term]!
        : (this.values[term] ??= this.evaluate(this.definitions.get(term) ?? 'if', {}));
    const [first = '', second] = rest!.split(',').map((text) => this.evaluate(text, scope));
    if (/^env(?:_var(?:_or_default)?)?$/.test(name))
      return call.state.exported(first) ?? second ?? HOLE.unknown;
    const folders: Scope = {
      justfile_dir: this.main.folder,
      invocation_dir: call.state.cwd,
      home_dir: call.analysis.around.home,
    };
    return folders[name.replace(/ectory$/, '')] ?? HOLE.unknown;
  }

  /** Runs the first recipe named in `words`, and gives the words that its parameters leave over. */
  run([spelled = '', ...words]: string[]): string[] {
    const { call } = this;
    const name = this.aliases.get(spelled) ?? spelled;
    const recipe = this.recipes.get(name);
    if (!isKnown(name))
      call.emit({ kind: 'run-unknown', cause: 'unknown', detail: 'the name of the recipe' });
    if (!recipe) return [];
    const scope: Scope = {};
    const given = [...words];
    for (const parameter of recipe.parameters) {
      const [, marks = '', key = '', fallback = ''] = /^([+*$]*)([\w-]+)=?(.*)$/s.exec(parameter)!;
      scope[key] =
        given.length > 0
          ? given.splice(0, /[+*]/.test(marks) ? given.length : 1).join(' ')
          : this.evaluate(fallback, scope);
    }
    const key = JSON.stringify([name, scope]);
    if (this.done.has(key)) return given;
    this.done.add(key);
    for (const dependency of recipe.dependencies) {
      const [other = '', ...args] = dependency.replace(/^\(|\)$/g, '').match(TERM) ?? [];
      call.analysis.budget.nested(() =>
        this.run([other, ...args.map((term) => this.term(term, scope))]),
      );
    }
    this.runBody(name, recipe, scope, words.slice(0, words.length - given.length));
    return given;
  }

  private runBody(
    name: string,
    { body, file, attributes }: Recipe,
    scope: Scope,
    args: string[],
  ): void {
    const { call } = this;
    const steps = body
      .filter(({ text }) => text.trim() !== '')
      .map(({ text, line }) => ({
        line,
        text: text.replace(/\{\{(.*?)\}\}/g, (_, inner: string) => this.evaluate(inner, scope)),
      }));
    const moved =
      /working-directory\s*[:(]\s*(['"].*?['"])/.exec(attributes)?.[1] ??
      this.definitions.get('working-directory');
    const cwd = attributes.includes('no-cd')
      ? call.state.cwd
      : childOf(this.folder, moved ? this.evaluate(moved, {}) : '.');
    const plain = [...this.definitions]
      .filter(([, value]) => /^['"]/.test(value) && file.source.includes('export'))
      .map(([key]) => [key, this.term(key, {})]);
    const launch = {
      cwd,
      env: { ...Object.fromEntries(plain), ...scope },
      parameters: [name, ...args],
    };
    const label = `${nameOf(file.file)} recipe ${name}`;
    const [, indent = '', interpreter] = /^(\s*)#!(.*)/.exec(steps[0]?.text ?? '') ?? [];
    const whole = steps.map(({ text }) => text.replace(indent, '')).join('\n');
    if (interpreter === undefined)
      for (const { text, line } of steps)
        call.shell(scriptIn(file, label, text.replace(/^[\s@-]+/, ''), line), launch);
    else if (/sh\b/.test(interpreter))
      call.shell(scriptIn(file, label, whole, steps[0]!.line), launch);
    else
      call.analysis.inside(scriptIn(file, label, interpreter, steps[0]!.line), () =>
        call.exec([...interpreter.trim().split(/\s+/), '-'], {
          ...launch,
          input: new Stream(whole),
        }),
      );
  }
}

export const just = program(
  'f|justfile= d|working-directory= n|dry-run l|list s|show= summary evaluate dump fmt choose version h|help',
  (call, options) => {
    const named = options.value('f');
    const inert = options.has('n', 'l', 's', 'summary', 'evaluate', 'dump', 'fmt', 'version', 'h');
    const file = inert
      ? undefined
      : findTaskFile(
          call,
          '.',
          named === undefined ? ['justfile', 'Justfile', '.justfile'] : [named],
          named === undefined,
        );
    if (file) {
      const count = options.operands.findIndex((word) => !/^[\w-]+=/.test(word)) >>> 0;
      const values = Object.fromEntries(
        options.operands
          .slice(0, count)
          .map((word) => [word.split('=', 1)[0]!, word.slice(word.indexOf('=') + 1)]),
      );
      const justfile = new Justfile(
        call,
        file,
        call.files.locate(options.value('d') ?? parentOf(file.file)).path,
        values,
      );
      let words = options.operands.slice(count);
      if (words.length === 0) words = [...justfile.recipes.keys()].slice(0, 1);
      while (words.length > 0) words = justfile.run(words);
    }
    return call.runsUnseen();
  },
  { inOrder: true },
);
