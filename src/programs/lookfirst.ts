import { isKnown } from '../holes.ts';
import { program, type ProgramTable } from './table.ts';

/**
 * These are a person's decisions. `hook` and `resident` are here because a forged payload would
 * change the guard's records.
 */
const FOR_PEOPLE = /^(?:allow|trust|install|uninstall|hook|resident)$/;

export const LOOKFIRST: ProgramTable = {
  'lookfirst lookfirst.cjs': program('cwd=', (call, options) => {
    const [command = ''] = options.operands;
    const changesGuard =
      FOR_PEOPLE.test(command) || !isKnown(command) || (command === 'undo' && options.has('purge'));
    if (changesGuard && !options.has('help'))
      call.emit({ kind: 'control-guard', detail: `lookfirst ${command}` });
    return call.runsUnseen();
  }),
};
