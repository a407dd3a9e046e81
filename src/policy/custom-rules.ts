import type { TrackedEffect } from '../effects.ts';
import { hasSubcommand, parseOptions } from '../programs/options.ts';
import { nameOf } from '../world/paths.ts';
import type { CustomRule } from './config.ts';

export const messageOf = ({ id, message }: CustomRule): string =>
  message ?? `this matches the rule ${id}`;

export function matchesCustomRule(rule: CustomRule, [program = '', ...args]: string[]): boolean {
  if (nameOf(program) !== rule.program) return false;
  const bare = (names: string[] = []): string[] => names.map((name) => name.replace(/^--?/, ''));
  const singleDash = [...(rule.options ?? []), ...(rule.unless ?? [])].some((name) =>
    /^-[^-]{2}/.test(name),
  );
  const [needed, sparing] = [bare(rule.options), bare(rule.unless)];
  const options = parseOptions(
    args,
    [...needed, ...sparing].map((name) => name.split('=')[0]).join(' '),
    { singleDash },
  );
  // Whether an option takes a value is known only where the rule gives one, as in `--env=prod`.
  const has = (spelled: string): boolean => {
    const [name = '', value] = spelled.split(/=(.*)/s);
    return value === undefined
      ? options.has(name)
      : parseOptions(args, `${name}=`, { singleDash }).values(name).includes(value);
  };
  // The rule's own options were not told apart from their values, so any operand after an option
  // may be one.
  options.operands.forEach(
    (operand, at) =>
      args.some((word, index) => word === operand && /^-[^=]*$/.test(args[index - 1] ?? '')) &&
      options.doubtful.add(at),
  );
  return (
    hasSubcommand(options, rule.subcommand ?? '') &&
    (needed.length === 0 || needed.some(has)) &&
    !sparing.some(has)
  );
}

/**
 * Whether the effect comes from a program that a custom rule allows, or from one that it starts.
 */
export function isAllowedByRule({ program }: TrackedEffect, rules: CustomRule[]): boolean {
  const allowing = rules.filter(({ verdict }) => verdict === 'allow');
  for (let running = program; running && allowing.length > 0; running = running.caller) {
    if (allowing.some((rule) => matchesCustomRule(rule, running.argv))) return true;
  }
  return false;
}
