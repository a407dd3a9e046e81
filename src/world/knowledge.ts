/**
 * What is known of a conversation beyond the disk. Without it, only a file's age says whose it is.
 */
export interface Knowledge {
  /** Whether a file holds only the agent's work. Nothing, where its age must decide. */
  isAgentsFile(path: string): boolean | undefined;
  isAgentsStaged(root: string, path: string): boolean;
  /** For a commit or a stash. */
  isAgentsCommit(id: string): boolean;
  /** The agent made the repository, and nothing of the user's has gone into its history. */
  isAgentsRepository(root: string): boolean;
  /** Other files that have the same content. */
  twinsOf(path: string): string[];
  /** The last copies of the user's work that lie in temporary folders. */
  parked: string[];
  /** The checkouts that the conversation has cloned. */
  clones: string[];
  /** Whether the conversation has made this resource. */
  hasMade(resource: string): boolean;
  /** Whether a person has said yes to this. */
  isApproved(approval: string): boolean;
}

export const NO_KNOWLEDGE: Knowledge = {
  isAgentsFile: () => undefined,
  isAgentsStaged: () => false,
  isAgentsCommit: () => false,
  isAgentsRepository: () => false,
  twinsOf: () => [],
  parked: [],
  clones: [],
  hasMade: () => false,
  isApproved: () => false,
};
