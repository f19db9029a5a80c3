#!/usr/bin/env bash
# Usage: dist_test.sh CONFIG RANKS [arguments of test.py]
exec "$(dirname "$0")/launch.sh" test "$@"
