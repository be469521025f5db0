"""Makes each `.fast` function of some LLVM IR add its result to `served`."""

import re
import sys

COUNT = """\
{call}
  %ran.{n} = zext i1 {result} to i32
  %before.{n} = load i32, ptr @served
  %after.{n} = add i32 %before.{n}, %ran.{n}
  store i32 %after.{n}, ptr @served"""


def count(found):
    return COUNT.format(call=found[0], result=found[1], n=found.start())


print(
    re.sub(
        r"^  (%\w+) = call i1 @[\w.]+\.fast\(.*$", count, sys.stdin.read(), flags=re.M
    )
)
