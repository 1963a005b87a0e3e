#!/usr/bin/env bash
# Gradescope runs this once, with a network, to build its image.
set -euo pipefail
root="${AUTOGRADER:-/autograder}"
export PATH="$HOME/.cargo/bin:$PATH" TRANSFORMER_STEPS_HOME="$root/tools"

command -v cc >/dev/null || { apt-get update && apt-get install -y build-essential curl; }
python3 -c "import numpy" 2>/dev/null || { apt-get update && apt-get install -y python3-numpy; }
command -v cargo >/dev/null ||
  curl --proto '=https' -sSf https://sh.rustup.rs | sh -s -- -y --profile minimal --default-toolchain 1.95.0

# Judging is light work, so the quickest build will do.
CARGO_PROFILE_DEV_OPT_LEVEL=0 cargo install --quiet --locked --debug --path "$root/source/transformer-steps" \
  --root "$root/tools" --target-dir "$root/build"
rm -rf "$root/build"

# Builds ndarray now, so that grading needs no network and little memory.
"$root/tools/bin/transformer-steps" assignment prepare
