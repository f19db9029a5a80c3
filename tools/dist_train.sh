#!/usr/bin/env bash
# Usage: dist_train.sh CONFIG RANKS [arguments of train.py]
exec "$(dirname "$0")/launch.sh" train "$@"
