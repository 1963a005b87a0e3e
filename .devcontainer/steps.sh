#!/usr/bin/env bash
# The steps that make the dev container's image. CI runs them too, outside any container.
set -euo pipefail

install() {
  cargo install --quiet --locked --force --path .
}

prepare() {
  "${TRANSFORMER_STEPS:-transformer-steps}" lab "$1" --prepare
  mkdir -p "$TRANSFORMER_STEPS_HOME/jupyter/config"
  cp "$(dirname "$0")/jupyter_server_config.py" "$TRANSFORMER_STEPS_HOME/jupyter/config/"
}

"$@"
