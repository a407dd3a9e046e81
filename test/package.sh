#!/usr/bin/env bash
# Installs the package outside the checkout, from a tarball and from a git URL, and uses it there.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

(cd "$root" && npm pack --silent --pack-destination "$work" >/dev/null)
for source in "$work"/lookfirst-*.tgz "git+file://$root"; do
  app=$(mktemp -d "$work/app.XXXXXX")
  cd "$app"
  echo '{"private": true, "type": "module"}' >package.json
  npm install --silent --no-audit --no-fund "$source"
  (
    export HOME=$app/home PATH=$app/node_modules/.bin:$PATH
    unset "${!XDG_@}" CLAUDE_CONFIG_DIR
    mkdir "$HOME"
    lookfirst install claude --no-resident >/dev/null
    lookfirst doctor >/dev/null
    status=0
    lookfirst check "python3 -c 'import os; os.system(\"git push -f\")'" >/dev/null || status=$?
    [[ $status == 2 ]]
    cat >use.ts <<'TS'
import { createGuard, type Verdict } from 'lookfirst';
export const verdict: Verdict = (await createGuard()).check({ command: 'ls', cwd: '/' }).verdict;
TS
    "$root/node_modules/.bin/tsc" --strict --module nodenext --target es2022 use.ts
    [[ $(node -e 'import("./use.js").then((it) => console.log(it.verdict))') == allow ]]
  )
done
echo "The package works when installed from a tarball and from a git URL."
