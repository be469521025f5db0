#!/usr/bin/env python3
"""usage: disturb.py COMMAND...

Runs a command that writes into the current folder. Then runs it again with files
that cannot grow past a size, and with an interrupt when the first, second, ... new
file shows. Each output must then be whole, as it was before, or gone, and no other
file may be left there or among the temporary ones.
"""

import os
import resource
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from compare import CheckError

OLD = b"from an earlier run\n"
MOST_FILES = 4


@dataclass
class Run:
    process: subprocess.Popen[bytes]
    outputs: Path
    temporaries: Path

    def files(self) -> dict[str, bytes]:
        return {path.name: path.read_bytes() for path in self.outputs.iterdir()}

    def names(self) -> set[str]:
        both = (os.walk(self.outputs), os.walk(self.temporaries))
        return {name for walk in both for _, _, names in walk for name in names}

    def litter(self, whole: dict[str, bytes]) -> list[str]:
        """A signal may come before a new, empty file is noted for removal."""
        paths = [path for path in self.outputs.iterdir() if path.name not in whole]
        paths += filter(Path.is_file, self.temporaries.rglob("*"))
        return [path.name for path in paths if path.stat().st_size]

    def check(self, whole: dict[str, bytes], mishap: str) -> str:
        """Returns the messages of a run that failed."""
        said = self.process.communicate()[1].decode(errors="replace")
        files, failed = self.files(), self.process.returncode != 0
        faults = [
            f"'{name}' is left, with {len(files[name])} bytes"
            for name in files.keys() & whole.keys()
            if files[name] not in (whole[name], OLD)
        ]
        if files != whole and not failed:
            faults.append("it claims success")
        if "Stack dump" in said:
            faults.append("it crashes")
        if faults:
            raise CheckError(f"{mishap}: {'; '.join(faults)}\n{said[:600]}")
        return said if failed else ""


@contextmanager
def start(command: list[str], old: list[str], limit: int | None) -> Iterator[Run]:
    def restrict() -> None:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        if limit is not None:
            # Without the signal, a write fails as it does on a full disk.
            signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGXFSZ])
            resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))

    with tempfile.TemporaryDirectory() as out, tempfile.TemporaryDirectory() as tmp:
        for name in old:
            Path(out, name).write_bytes(OLD)
        with subprocess.Popen(
            command,
            cwd=out,
            env={**os.environ, "TMPDIR": tmp},
            stdin=subprocess.DEVNULL,
            # Its end shows that all children are gone too.
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            preexec_fn=restrict,
            start_new_session=True,
        ) as process:
            yield Run(process, Path(out), Path(tmp))


def fill_disk(command: list[str], whole: dict[str, bytes]) -> None:
    sizes = {len(data) for data in whole.values()}
    for limit in sorted({0, *(size // 2 for size in sizes), *(s - 1 for s in sizes)}):
        with start(command, list(whole), limit) as run:
            said = run.check(whole, f"with room for {limit} bytes")
            if litter := run.litter(whole):
                raise CheckError(f"with room for {limit} bytes, {litter} are left")
        if "File too large" not in said:
            raise CheckError(f"with room for {limit} bytes, no cause in:\n{said}")


def interrupt_at(count: int, command: list[str], whole: dict[str, bytes]) -> list[str]:
    sent = [signal.SIGTERM, signal.SIGINT][count % 2]
    with start(command, list(whole), None) as run:
        seen = set(whole)
        while run.process.poll() is None:
            seen |= run.names()
            if len(seen) >= len(whole) + count:
                os.killpg(run.process.pid, sent)
                break
        run.check(whole, f"after {sent.name} at file {count}")
        return run.litter(whole)


def interrupt(command: list[str], whole: dict[str, bytes]) -> None:
    for count in range(1, MOST_FILES + 1):
        # Now and then a job finishes a temporary file just after it was removed.
        if all(interrupt_at(count, command, whole) for _ in range(5)):
            raise CheckError(f"an interrupt at file {count} always leaves some")


def main() -> None:
    if len(sys.argv) < 2 or sys.argv[1].startswith("-"):
        sys.exit(__doc__)
    command = sys.argv[1:]
    with start(command, [], None) as run:
        said = run.process.communicate()[1].decode(errors="replace")
        whole = run.files()
    if run.process.returncode != 0 or not whole:
        sys.exit(f"undisturbed, it fails or writes nothing:\n{said}")
    try:
        fill_disk(command, whole)
        interrupt(command, whole)
    except CheckError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
