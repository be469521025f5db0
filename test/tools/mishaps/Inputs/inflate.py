"""Runs a command on copies of an ELF32 file, each with one size made absurd."""

import struct
import subprocess
import sys
from pathlib import Path

path, *command = sys.argv[1:]
elf = Path(path).read_bytes()
segments, sections = struct.unpack_from("<II", elf, 28)
segment_count, _, section_count = struct.unpack_from("<HHH", elf, 44)

fields = {"e_phnum": (44, "<H"), "e_shnum": (48, "<H")}
for number in range(segment_count):
    fields[f"p_filesz {number}"] = (segments + 32 * number + 16, "<I")
    fields[f"p_memsz {number}"] = (segments + 32 * number + 20, "<I")
for number in range(1, section_count):
    header = sections + 40 * number
    _, kind, flags, _, start, size = struct.unpack_from("<6I", elf, header)
    fields[f"sh_size {number}"] = (header + 20, "<I")
    if flags & 0x800:
        fields[f"ch_size {number}"] = (start + 4, "<I")
    if kind == 2:
        for symbol in range(start, start + size, 16):
            if elf[symbol + 12] in (0x11, 0x12):
                fields[f"st_size at {symbol}"] = (symbol + 8, "<I")

copy = Path(path + ".inflated")
for name, (offset, layout) in fields.items():
    changed = bytearray(elf)
    struct.pack_into(layout, changed, offset, 0xFFF0 if layout == "<H" else 0xF0000000)
    copy.write_bytes(changed)
    done = subprocess.run([*command, copy], capture_output=True, text=True)
    said = done.stderr + done.stdout
    if done.returncode not in (0, 1, 2) or (done.returncode and not said):
        sys.exit(f"{name}: exit status {done.returncode}\n{said}")
    print(f"{name}:", said.partition("\n")[0] if done.returncode else "accepted")
