"""Makes each `.fast` function of some LLVM IR add to `served` if it ran:
1000 for a version on constants, else 1."""

import re
import sys

COUNT = """\
{call}
  %flag.{n} = {flag}
  %ran.{n} = select i1 %flag.{n}, i32 {weight}, i32 0
  %before.{n} = load i32, ptr @served
  %after.{n} = add i32 %before.{n}, %ran.{n}
  store i32 %after.{n}, ptr @served"""


def count(found):
    result, kind = found[1], found[2]
    flag = f"freeze i1 {result}" if kind == "i1" else f"extractvalue {kind} {result}, 0"
    weight = 1000 if ".nest.for" in found[0] else 1
    return COUNT.format(call=found[0], flag=flag, weight=weight, n=found.start())


CALL = r"^  (%\w+) = call (i1|\{.*\}) @[\w.]+\.fast[.\d]*\(.*$"
print(re.sub(CALL, count, sys.stdin.read(), flags=re.M))
