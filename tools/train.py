#!/usr/bin/env python3
"""The same as `hipwa train`."""

import sys

from hipwa_mmtrack.cli.main import main

if __name__ == "__main__":
    sys.exit(main(["train", *sys.argv[1:]]))
