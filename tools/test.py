#!/usr/bin/env python3
"""The same as `hipwa test`."""

import sys

from hipwa_mmtrack.cli.main import main

if __name__ == "__main__":
    sys.exit(main(["test", *sys.argv[1:]]))
