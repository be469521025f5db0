"""usage: damage_lines.py PROGRAM.elf FOLDER

Writes copies of the program, each with one byte of .debug_line's start changed.
"""

import subprocess
import sys
from pathlib import Path

program, folder = map(Path, sys.argv[1:])
folder.mkdir()
section = folder.with_suffix(".bin")
dump = f"--dump-section=.debug_line={section}"
subprocess.check_call(["llvm-objcopy", dump, program, "/dev/null"])
image = program.read_bytes()
start = image.index(section.read_bytes())
for offset in range(start, start + 64):
    (folder / str(offset)).write_bytes(image[:offset] + b"\x70" + image[offset + 1 :])
