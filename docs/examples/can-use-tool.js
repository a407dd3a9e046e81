// A permission callback for an agent SDK. Run it with: node docs/examples/can-use-tool.js
import { createGuard, formatDecision } from 'lookfirst';

const guard = await createGuard();
const since = Date.now();

function actionOf(tool, input) {
  if (tool === 'Bash') return { command: input.command };
  if (tool === 'Write') return { write: input.file_path, content: input.content };
  if (tool === 'Edit') return { edit: input.file_path, replacements: [{ old: input.old_string, new: input.new_string, all: input.replace_all }] };
  return tool === 'Read' ? { read: input.file_path } : undefined;
}

/** `askUser` gets the reason, and says whether to go ahead. */
export async function canUseTool(tool, input, askUser = async () => false) {
  const action = actionOf(tool, input);
  if (!action) return { behavior: 'allow', updatedInput: input };
  const request = { ...action, cwd: process.cwd(), since };
  const decision = guard.check(request);
  const message = formatDecision(decision, request);
  const goesAhead = decision.verdict === 'allow' || (decision.verdict === 'ask' && (await askUser(message)));
  return goesAhead ? { behavior: 'allow', updatedInput: input } : { behavior: 'deny', message };
}

console.log(await canUseTool('Bash', { command: 'git status' }));
console.log(await canUseTool('Bash', { command: 'git push --force' }));
