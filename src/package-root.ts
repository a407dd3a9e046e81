import { fileURLToPath } from 'node:url';
import { dirname } from 'node:path';

/** This file and every bundle lie one folder below the package's root. */
export const PACKAGE_ROOT: string = dirname(dirname(fileURLToPath(import.meta.url)));
