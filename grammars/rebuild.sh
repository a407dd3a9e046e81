#!/usr/bin/env bash
# Makes the wasm files in this folder again. Needs npm, micromamba and Debian's apt-get; the toolchain takes about 1.2 GB.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
work=${1:-$(mktemp -d)}
cd "$work"

# These three ship as their makers built them.
for package in python@0.25.0 javascript@0.25.0 typescript@0.23.2 bash@0.25.1; do
  name=tree-sitter-${package%@*}
  mkdir -p "$name"
  tar -xzf "$(npm pack --silent "tree-sitter-$package")" -C "$name" --strip-components 1
  [[ $name == tree-sitter-bash ]] || install -m 644 "$name/$name.wasm" "$here"
done
install -m 644 tree-sitter-typescript/tree-sitter-tsx.wasm "$here"

[[ -d env ]] || micromamba create -y -q -p ./env -c conda-forge tree-sitter-cli=0.26.7 clang=22 lld=22
[[ -d wasi ]] || { apt-get download wasi-libc && dpkg-deb -x wasi-libc*.deb wasi; }
export PATH=$work/env/bin:$PATH

mkdir -p outline
cp tree-sitter-bash/grammar.js outline/bash-grammar.js
cp tree-sitter-bash/tree-sitter.json outline/
cp "$here/outline.js" outline/grammar.js
cd outline
tree-sitter generate
clang --target=wasm32-wasi -nostdlib -isystem ../wasi/usr/include/wasm32-wasi -fPIC -shared -Os -fvisibility=hidden \
  -Wl,--export=tree_sitter_bash -Wl,--allow-undefined -Wl,--no-entry -Wl,--strip-debug -I src src/parser.c -o bash.wasm
install -m 644 bash.wasm "$here/tree-sitter-bash.wasm"
