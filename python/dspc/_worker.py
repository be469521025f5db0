"""A script that answers one query of `dspc._tools.ask`, from stdin to stdout."""

import json
import os
import sys
from importlib import import_module


def main(package: str, query: str) -> int:
    # Whatever a library prints must not get into the answer.
    reply = os.fdopen(os.dup(1), "w", encoding="utf-8")
    os.dup2(2, 1)
    sys.path.append(package)
    try:
        native = import_module("_native")
    except ImportError as problem:
        print(problem, file=sys.stderr)
        return 127
    arguments = json.loads(sys.stdin.buffer.read())
    with reply:
        try:
            reply.write(f'{{"answer": {getattr(native, query)(**arguments)}}}')
        except ValueError as problem:
            json.dump({"error": str(problem)}, reply)
        except TypeError:
            message = "an argument has the wrong type or range, or is not valid Unicode"
            json.dump({"invalid": message}, reply)
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
