"""usage: with_distccd.py COMMAND...

Runs a command while a distcc daemon of our own serves dspc on the loopback
interface, and then prints the daemon's log. No compile falls back to the client.
"""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

LOOPBACK = "127.0.0.1"


def free_port() -> int:
    with socket.create_server((LOOPBACK, 0)) as server:
        return int(server.getsockname()[1])


def main(command: list[str], folder: Path) -> int:
    # Started by root, the daemon runs as nobody, who may not reach the build.
    folder.chmod(0o755)
    compiler = shutil.copy(shutil.which("dspc") or sys.exit("no dspc"), folder)
    allowed, log = folder / "compilers", folder / "log"
    allowed.write_text(f"{compiler}\n")
    allowed.chmod(0o644)
    port = free_port()
    with log.open("w") as stream:
        daemon = subprocess.Popen(
            [
                shutil.which("distccd") or sys.exit("no distccd"),
                *("--daemon", "--no-detach", "--log-stderr", "--log-level=info"),
                *(f"--listen={LOOPBACK}", f"--allow={LOOPBACK}", f"--port={port}"),
                *("--jobs=2", "--lifetime=300"),
                *(["--user=nobody"] if os.geteuid() == 0 else []),
            ],
            env={"PATH": os.defpath, "DISTCC_CMDLIST": str(allowed)},
            stderr=stream,
            start_new_session=True,
        )
    try:
        while "listening on" not in log.read_text():
            if daemon.poll() is not None:
                return 1
            time.sleep(0.02)
        client = {
            "DISTCC_HOSTS": f"{LOOPBACK}:{port}/2",
            "DISTCC_DIR": str(folder),
            "DISTCC_FALLBACK": "0",
        }
        return subprocess.run(command, env=os.environ | client).returncode
    finally:
        daemon.terminate()
        daemon.wait()
        print(log.read_text())


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    # The TMPDIR that lit sets is closed to other users.
    with tempfile.TemporaryDirectory(dir="/tmp") as name:
        status = main(sys.argv[1:], Path(name))
    sys.exit(status)
