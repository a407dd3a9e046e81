import { sha256 } from '../store/private-files.ts';
import type { Knowledge } from '../world/knowledge.ts';
import { below } from '../world/paths.ts';
import type { Conversation } from './conversation.ts';
import { asFile, type Owner } from './entries.ts';
import { toBytePath, toText } from './names.ts';
import type { Project } from './project.ts';
import { stagedIn } from './survey/repositories.ts';
import { Twins } from './twins.ts';

/** What analysis may learn from a conversation, and from the last look at its project. */
export function knowledgeOf(project: Project | undefined, conversation: Conversation): Knowledge {
  const state = project?.state;
  const twins = state && new Twins(state);
  const isOurs = (owner: Owner | undefined): boolean => owner?.conversation === conversation.id;
  const roots = [...(state?.roots ?? [])];
  return {
    isAgentsFile(path) {
      const file = asFile(state?.tree.get(toBytePath(path)));
      if (state && conversation.hasAfterEvents) return isOurs(file?.owner);
      // The user's work looks new once it has been rewritten, moved or restored.
      const hasReturned = state?.departed.has(file?.id ?? '');
      return hasReturned || conversation.isInherited(path) ? false : undefined;
    },
    isAgentsStaged(root, path) {
      const repository = state?.repositories.get(toBytePath(root));
      return isOurs(stagedIn(repository, toBytePath(below(path, root)))?.owner);
    },
    isAgentsCommit: (id) => state?.agentCommits.get(id) === conversation.id,
    isAgentsRepository: (root) => isOurs(state?.repositories.get(toBytePath(root))?.owner),
    twinsOf: (path) => twins?.of(toBytePath(path)).map(toText) ?? [],
    parked: roots.filter(([, { reason }]) => reason === 'parked').map(([path]) => toText(path)),
    clones: conversation.valuesOf('clone'),
    hasMade: (resource) => conversation.has('made', sha256(resource)),
    isApproved: (approval) => conversation.has('yes', sha256(approval)),
  };
}
