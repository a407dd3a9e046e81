import type { Knowledge } from '../inspect.ts';
import type { Conversation } from './conversation.ts';
import { asFile } from './entries.ts';
import { toBytePath, toText } from './names.ts';
import type { Project } from './project.ts';

/** What analysis may learn from the last look at a project. */
export function knowledgeOf(project: Project | undefined, conversation: Conversation): Knowledge {
  const roots = [...(project?.state.roots ?? [])];
  return {
    parked: roots.filter(([, { reason }]) => reason === 'parked').map(([path]) => toText(path)),
    isAgents(path) {
      const entry = project?.state.tree.get(toBytePath(path));
      if (entry && conversation.hasAfterEvents) {
        return asFile(entry)?.owner?.conversation === conversation.id;
      }
      // The user's work looks new once it has been rewritten, moved or restored.
      const hasReturned = project?.state.departed.has(asFile(entry)?.id ?? '');
      return hasReturned || conversation.isInherited(path) ? false : undefined;
    },
  };
}
