import { claude } from './claude.ts';
import { codex } from './codex.ts';
import { copilot } from './copilot.ts';
import { cursor } from './cursor.ts';
import { devin } from './devin.ts';
import { gemini } from './gemini.ts';
import type { Host } from './host.ts';
import { opencode } from './opencode.ts';

/**
 * In the order in which a payload is tried: several hosts read Claude's settings and borrow its
 * field names.
 */
export const HOSTS: Host[] = [cursor, gemini, opencode, codex, copilot, devin, claude];
