import type { Rule } from '../rule.ts';
import { downloadedCode, notUnderstood, unknownCode } from './code.ts';
import {
  gitFolder,
  outsideProject,
  preciousFile,
  projectRoot,
  protectedPath,
  systemPath,
  unknownTarget,
  unsavedWork,
} from './files.ts';
import { discardedWork, forcePush, historyRewrite, protectedBranch } from './git.ts';
import {
  anyDiscard,
  hookSettings,
  internalError,
  limitReached,
  noCheckpoint,
  selfProtection,
} from './guard.ts';
import {
  deviceWrite,
  halt,
  remoteDelete,
  resourceDestroy,
  secretRead,
  secretSend,
} from './machine.ts';

/**
 * Of the rules that apply to an effect, the strictest decides; among equals, the first in this
 * list.
 */
export const RULES: Rule[] = [
  systemPath,
  projectRoot,
  gitFolder,
  deviceWrite,
  halt,
  forcePush,
  protectedBranch,
  selfProtection,
  protectedPath,
  outsideProject,
  secretSend,
  hookSettings,
  unknownTarget,
  preciousFile,
  unsavedWork,
  discardedWork,
  historyRewrite,
  resourceDestroy,
  remoteDelete,
  secretRead,
  downloadedCode,
  unknownCode,
  notUnderstood,
  anyDiscard,
  limitReached,
  internalError,
  noCheckpoint,
];
