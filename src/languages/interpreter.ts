import { within } from '../limits.ts';
import type { Code } from '../syntax/code.ts';
import { remembered } from '../remembered.ts';
import type { Runtime } from './runtime.ts';
import {
  fieldOf,
  forEachChoice,
  kindOf,
  oneOf,
  operate,
  optionsOf,
  textOf,
  truthOf,
  type Of,
  type Scope,
  type Value,
} from './values.ts';

export interface Arguments {
  self?: Value;
  args: Value[];
  named: Map<string, Value>;
}

/** What a library function does, and what it gives back. */
export type Api = (runtime: Runtime, given: Arguments, interpreter: Interpreter) => Value | void;

export interface Library {
  /** Functions, by dotted name. */
  call(name: string): Api | undefined;
  /** Values that are read without a call, such as `sys.argv`. */
  property(name: string): Api | undefined;
  /** The name that a module goes by in the tables. */
  moduleName(spelled: string): string;
}

type Closure = Of<'function'>;
/** What an `if` with no branch taken gives, so that a comprehension leaves the item out. */
const SKIPPED: Value = { kind: 'api', name: '' };
/** A function is followed this often with the same arguments, in case what it reads has changed. */
const REPEATS = 3;
/** After this many forms, a function is no longer followed for every new set of arguments. */
const LONG_RUN = 100_000;
const MAX_CALL_DEPTH = 20;
const CLASS_NAME = /^(?!(?:Bun|Deno|Buffer|Promise|String|Function)$)[A-Z][a-z]/;

/**
 * Follows a Python or JavaScript program far enough to see the paths and commands that it spells
 * out.
 */
export class Interpreter {
  private readonly global: Scope = { names: new Map() };
  private readonly methods = new Map<string, Closure[]>();
  private readonly fields = new Map<string, Value>();
  private readonly wildcards: string[] = [];
  private readonly calls = new Map<Code, Map<string, { count: number; result?: Value }>>();
  private jump?: 'return' | 'continue' | 'break';
  /** A jump may have been taken, so the rest of the loop or function may not run. */
  private mayHaveJumped = false;
  private returned: Value[] = [];
  private depth = 0;
  private work = 0;

  constructor(
    private readonly runtime: Runtime,
    private readonly library: Library,
  ) {}

  run(code: Code, scope = this.global): Value {
    this.work++;
    this.runtime.call.analysis.budget.spend('text', 32);
    const each = (codes: Code[]): Value[] =>
      codes.flatMap((item) =>
        item.type === 'spread' ? this.items(this.run(item.value, scope)) : [this.run(item, scope)],
      );
    switch (code.type) {
      case 'constant':
        return code.value;
      case 'text':
        return this.sized(forEachChoice(each(code.parts), (parts) => parts.map(textOf).join('')));
      case 'name':
        return this.lookUp(code.name, scope);
      case 'module':
        if (code.everything) this.wildcards.push(code.name);
        return this.api(this.library.moduleName(code.name));
      case 'member':
        return forEachChoice(each([code.object, code.key]), ([object, key]) =>
          this.member(object, key),
        );
      case 'spread':
        return this.run(code.value, scope);
      case 'list':
        return this.sized(each(code.items));
      case 'record':
        return {
          kind: 'record',
          fields: new Map(
            code.fields.map(([key, value]) => [
              textOf(this.run(key, scope)),
              this.run(value, scope),
            ]),
          ),
        };
      case 'operation':
        return this.sized(this.operation(code, scope));
      case 'assign':
        return this.bind(code.target, this.run(code.value, scope), scope, code.declares);
      case 'function':
        return this.define(code, scope);
      case 'if':
        return this.branch(
          truthOf(this.run(code.condition, scope)),
          code.body,
          code.otherwise,
          scope,
        );
      case 'loop':
        return this.loop(code, scope);
      case 'block':
        return this.block(code, scope);
      case 'jump':
        if (code.value) this.returned.push(this.run(code.value, scope));
        this.jump = code.to;
        return undefined;
      case 'call': {
        const callee = this.run(code.callee, scope);
        const given = {
          args: each(code.args),
          named: new Map(code.named.map(([name, value]) => [name, this.run(value, scope)])),
        };
        this.runtime.call.analysis.moveTo(code.span);
        return this.sized(this.invoke(callee, given));
      }
    }
  }

  invoke(callee: Value, given: Arguments): Value {
    return oneOf(
      optionsOf(callee).map((option) => {
        if (kindOf(option) === 'function') return this.callFunction(option as Closure, given);
        const { name = '', self } =
          kindOf(option) === 'api' ? (option as Of<'api'>) : ({} as Partial<Of<'api'>>);
        const api = this.library.call(name);
        if (api)
          return forEachChoice(
            given.args,
            (args) => api(this.runtime, { ...given, self, args }, this) ?? undefined,
          );
        // Code that we cannot see may call a function that it is given, or write to an open file.
        for (const value of [...given.args, ...given.named.values()]) {
          if (kindOf(value) === 'function')
            this.runtime.perhaps(() =>
              this.callFunction(value as Closure, {
                args: [undefined, undefined, undefined],
                named: new Map(),
              }),
            );
          this.runtime.writeTo(value, undefined);
        }
        return undefined;
      }),
    );
  }

  items(value: Value): Value[] {
    return optionsOf(value).flatMap((option) => (Array.isArray(option) ? option : [undefined]));
  }

  api(name: string, self?: Value): Value {
    const property = this.library.property(name);
    return property
      ? (property(this.runtime, { self, args: [], named: new Map() }, this) ?? undefined)
      : { kind: 'api', name, self };
  }

  member(object: Value, key: Value): Value {
    const kind = kindOf(object);
    if (Array.isArray(object) && typeof key !== 'string')
      return typeof key === 'number' && !object.slice(0, key).includes(undefined)
        ? object[key]
        : undefined;
    if (typeof key !== 'string') return undefined;
    const { name, self } = kind === 'api' ? (object as Of<'api'>) : { name: kind, self: object };
    if (name === 'os.environ' || name === 'process.env')
      return key === 'get' ? this.api('os.getenv') : this.runtime.call.state.exported(key);
    if (kind === 'record' && fieldOf(object, key) !== undefined) return fieldOf(object, key);
    // An instance is not followed, so a method or field is found by its name alone.
    const own = name === undefined || /^(?:self|cls|this|record)$/.test(name);
    if (own || (kind === 'function' && this.methods.has(key)))
      return this.methods.has(key)
        ? oneOf(this.methods.get(key)!.slice(0, this.work > LONG_RUN ? 1 : undefined))
        : name === undefined || name === 'record'
          ? undefined
          : this.fields.get(key);
    return key === 'default' || key === 'promises' ? object : this.api(`${name}.${key}`, self);
  }

  private sized(value: Value): Value {
    if (typeof value === 'string' || Array.isArray(value))
      within(typeof value === 'string' ? 'value' : 'fields', value.length);
    return value;
  }

  private lookUp(name: string, scope: Scope): Value {
    for (let at: Scope | undefined = scope; at; at = at.outer)
      if (at.names.has(name)) return at.names.get(name);
    const module = this.wildcards.find(
      (each) => this.library.call(`${each}.${name}`) ?? this.library.property(`${each}.${name}`),
    );
    return module || !CLASS_NAME.test(name)
      ? this.api(module ? `${module}.${name}` : name)
      : undefined;
  }

  private bind(target: Code, value: Value, scope: Scope, declares = false): Value {
    const merged = (old: Value): Value =>
      this.runtime.doubt > 0 && old !== undefined && old !== null && !declares
        ? oneOf([old, value])
        : value;
    if (target.type === 'name') {
      let home = scope.globals?.has(target.name) ? this.global : scope;
      // In JavaScript a plain assignment changes the nearest variable of that name.
      if (!declares && this.runtime.language !== 'python')
        while (home.outer && !home.names.has(target.name)) home = home.outer;
      home.names.set(target.name, merged(home.names.get(target.name)));
    } else if (target.type === 'assign')
      this.bind(
        target.target,
        value === undefined ? this.run(target.value, scope) : value,
        scope,
        declares,
      );
    else if (target.type === 'list')
      target.items.forEach((item, at) =>
        this.bind(
          item.type === 'spread' ? item.value : item,
          item.type === 'spread' ? operate('slice', [value, at]) : this.member(value, at),
          scope,
          declares,
        ),
      );
    else if (target.type === 'record')
      for (const [key, item] of target.fields)
        this.bind(item, this.member(value, this.run(key, scope)), scope, declares);
    else if (target.type === 'member') {
      const [object, key] = [this.run(target.object, scope), textOf(this.run(target.key, scope))];
      const fields = kindOf(object) === 'record' ? (object as Of<'record'>).fields : this.fields;
      fields.set(key, merged(fields.get(key)));
    }
    return value;
  }

  private define(code: Code & { type: 'function' }, scope: Scope): Value {
    const closure: Closure = { kind: 'function', code, scope };
    const siblings =
      code.method && code.name !== undefined
        ? remembered(this.methods, code.name, () => [])
        : undefined;
    if (siblings && !siblings.some((other) => other.code === code)) siblings.push(closure);
    else if (!siblings && code.name !== undefined) scope.names.set(code.name, closure);
    return closure;
  }

  private callFunction({ code, scope: outer }: Closure, { args, named }: Arguments): Value {
    const key = [...args, ...named.values()]
      .map((value) => [value].flat().flatMap(optionsOf).map(textOf).join('\0'))
      .join('\n');
    const earlier = remembered(
      remembered(this.calls, code, () => new Map()),
      key,
      () => ({ count: 0 }),
    ) as { count: number; result?: Value };
    if (
      earlier.count++ >= REPEATS ||
      (this.work > LONG_RUN && this.calls.get(code)!.size > REPEATS)
    )
      return earlier.result;
    const scope: Scope = { names: new Map(), outer };
    code.parameters.forEach((parameter, at) => {
      const target = parameter.type === 'assign' ? parameter.target : parameter;
      const byName = target.type === 'name' && named.has(target.name);
      if (target.type === 'spread') this.bind(target.value, args.slice(at), scope, true);
      else
        this.bind(
          at < args.length || byName ? target : parameter,
          byName ? named.get(target.name) : args[at],
          scope,
          true,
        );
    });
    const { returned, mayHaveJumped } = this;
    Object.assign(this, { returned: [], mayHaveJumped: false });
    // Recursion ends on a test that we can seldom decide, so it is cut off.
    if (this.depth++ < MAX_CALL_DEPTH) this.run(code.body(), scope);
    this.depth--;
    earlier.result = oneOf(this.returned);
    Object.assign(this, { returned, mayHaveJumped, jump: undefined });
    return earlier.result;
  }

  private operation({ operator, operands }: Code & { type: 'operation' }, scope: Scope): Value {
    if (operator === 'global')
      return void (scope.globals = new Set([
        ...(scope.globals ?? []),
        ...operands.map((name) => textOf(this.run(name))),
      ]));
    if (!/^(?:and|or|&&|\|\||\?\?)$/.test(operator))
      return forEachChoice(
        operands.map((operand) => this.run(operand, scope)),
        (values) => operate(operator, values),
      );
    const left = this.run(operands[0]!, scope);
    const truth = truthOf(left);
    if (truth === undefined)
      return (this.runtime.perhaps(() => this.run(operands[1]!, scope)), undefined);
    return truth === /and|&&/.test(operator) ? this.run(operands[1]!, scope) : left;
  }

  private branch(
    truth: boolean | undefined,
    body: Code,
    otherwise: Code | undefined,
    scope: Scope,
  ): Value {
    if (truth !== undefined)
      return truth ? this.run(body, scope) : otherwise ? this.run(otherwise, scope) : SKIPPED;
    const values = [body, otherwise].map((side) => {
      const value = side && this.runtime.perhaps(() => this.run(side, scope));
      this.mayHaveJumped ||= this.jump !== undefined;
      this.jump = undefined;
      return value;
    });
    return otherwise ? oneOf(values) : undefined;
  }

  private loop({ target, over, body }: Code & { type: 'loop' }, scope: Scope): Value {
    const results: Value[] = [];
    const { mayHaveJumped } = this;
    for (const item of this.items(this.run(over, scope))) {
      this.bind(target, item, scope, true);
      // An unknown list may be empty.
      const value =
        item === undefined ? this.branch(undefined, body, undefined, scope) : this.run(body, scope);
      if (value !== SKIPPED) results.push(...(body.type === 'loop' ? this.items(value) : [value]));
      const { jump } = this;
      if (jump !== 'return') Object.assign(this, { jump: undefined, mayHaveJumped });
      if (jump === 'return' || jump === 'break') break;
    }
    return results;
  }

  private block({ items, transparent }: Code & { type: 'block' }, scope: Scope): Value {
    // A function may be called from above its definition.
    for (const item of items) if (item.type === 'function') this.define(item, scope);
    let value: Value;
    for (const item of items) {
      if (this.jump) break;
      value = this.mayHaveJumped
        ? this.runtime.perhaps(() => this.run(item, scope))
        : this.run(item, scope);
    }
    return transparent ? value : undefined;
  }
}
