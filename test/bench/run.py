#!/usr/bin/env python3
"""Compares dspc with clang, Polly and gcc on any C programs; see --help."""

import sys

from runner.cli import main

if __name__ == "__main__":
    sys.exit(main())
