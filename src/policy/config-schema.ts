import { isRecord } from '../jsonc.ts';
import { RULES } from './rules/index.ts';

/** The part of JSON Schema that the configuration needs. */
interface Schema {
  $schema?: string;
  description?: string;
  type?: 'object' | 'array' | 'string' | 'boolean';
  enum?: (string | number)[];
  minLength?: 1;
  items?: Schema;
  properties?: Record<string, Schema>;
  required?: string[];
  additionalProperties?: false;
}

const text = (description?: string): Schema => ({ type: 'string', minLength: 1, description });
const texts = (description: string): Schema => ({ type: 'array', items: text(), description });
const object = (properties: Record<string, Schema>, more: Schema = {}): Schema => ({
  type: 'object',
  properties,
  additionalProperties: false,
  ...more,
});

/** Both the published schema and the guard's own checks come from this. */
export const configSchema = (): Schema =>
  object(
    {
      $schema: text(),
      version: { enum: [1], description: 'The format of this file.' },
      preset: {
        enum: ['default', 'strict'],
        description:
          'strict turns ask into deny, and denies every recursive delete and git discard.',
      },
      rules: object(
        Object.fromEntries(
          RULES.filter((rule) => !rule.fixed).map((rule) => [
            rule.id,
            { enum: ['allow', 'ask', 'deny'], description: rule.description },
          ]),
        ),
      ),
      paths: object({
        writable: texts('More folders, files or globs that count as the project.'),
        protected: texts('Paths or globs that may not be changed at all.'),
        disposable: texts('Paths or globs whose contents never count as work.'),
      }),
      protectedBranches: texts(
        "Branches, or patterns such as release/*, that are treated like the remote's default branch.",
      ),
      customRules: {
        type: 'array',
        items: object(
          {
            id: text(),
            program: text("The program's name."),
            subcommand: text(
              'Its leading operands. a|b is either word, * any letters, and ** any number of words.',
            ),
            options: texts('The rule applies only with one of these options.'),
            unless: texts('The rule does not apply with one of these options.'),
            verdict: { enum: ['allow', 'ask', 'deny'] },
            message: text(),
            advice: text(),
            examples: object({
              stops: texts('Commands that the rule must stop.'),
              passes: texts('Commands that it must not.'),
            }),
          },
          { required: ['id', 'program'] },
        ),
      },
      allowed: {
        type: 'array',
        description: 'Invocations that pass in one project. lookfirst allow --always writes these.',
        items: object(
          { project: text(), invocation: text(), note: text() },
          { required: ['project', 'invocation'] },
        ),
      },
      checkpoints: {
        type: 'boolean',
        description: 'Whether the hook keeps copies of unsaved work, and tells of its loss.',
      },
    },
    { $schema: 'http://json-schema.org/draft-07/schema#' },
  );

export type Complain = (path: (string | number)[], cause: string) => void;

/** Gives the value without the parts that break the schema, and complains of each. */
export function keepValid(
  value: unknown,
  schema: Schema,
  complain: Complain,
  path: (string | number)[] = [],
): unknown {
  const name = path.length > 0 ? `"${path.join('.')}"` : 'the configuration';
  const reject = (cause: string): undefined => void complain(path, `${name} ${cause}`);
  if (schema.enum)
    return schema.enum.includes(value as string)
      ? value
      : reject(`must be ${schema.enum.map((each) => JSON.stringify(each)).join(' or ')}`);
  if (schema.items)
    return Array.isArray(value)
      ? value
          .map((item, at) => keepValid(item, schema.items!, complain, [...path, at]))
          .filter((item) => item !== undefined)
      : reject('must be a list');
  if (!schema.properties)
    return typeof value === schema.type && value !== ''
      ? value
      : reject(schema.type === 'boolean' ? 'must be true or false' : 'must be text');
  if (!isRecord(value)) return reject('must be an object');
  const kept = Object.fromEntries(
    Object.entries(value).flatMap(([key, item]) => {
      if (!Object.hasOwn(schema.properties!, key))
        return (complain([...path, key], `unknown key "${[...path, key].join('.')}"`), []);
      const valid = keepValid(item, schema.properties![key]!, complain, [...path, key]);
      return valid === undefined ? [] : [[key, valid]];
    }),
  );
  const missing = schema.required?.find((key) => !(key in kept));
  return missing === undefined ? kept : reject(`needs "${missing}"`);
}
