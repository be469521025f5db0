# usage: installed.sh VENV
# Uses the package in VENV, and its commands, with nothing else of dspc's in reach.
set -e
unset PYTHONPATH
PATH=$1/bin:/usr/bin:/bin
cd "$(mktemp -d)"
trap 'rm -r "$PWD"' EXIT

cat >sum.c <<'END'
#include <stdio.h>
int x[4096];
__attribute__((noinline)) void kernel(void) {
  for (int i = 0; i < 4096; i++)
    x[i] = i * i;
}
int main(void) {
  kernel();
  printf("last %d\n", x[4095]);
}
END

python - <<'END'
import sys
from pathlib import Path

import dspc

package = Path(dspc.__file__).parent
assert package.is_relative_to(sys.prefix)
assert (package / "py.typed").exists() and (package / "_call.pyi").exists()
assert len(list(package.glob("notebooks/*.ipynb"))) == 4

library = dspc.compile(["sum.c"])
library.kernel()
assert library.x[4095] == 4095**2
assert "<span" in library.module("affine")._repr_html_()

program = dspc.compile(["sum.c"], machine="quad-dsp")
assert program.simulate().stdout == "last 16769025\n"
assert dspc.sweep(lambda chip: chip.cores, "quad-dsp", cores=[2])[0].value == 2
program = dspc.compile(["sum.c"], machine="exposed-rv32")
assert program.wcet("kernel").cycles >= program.simulate("kernel").measure.cycles
END

dspc -O2 sum.c -o sum --report=sum.html
grep -q exact sum.html
test "$(./sum)" = "last 16769025"
dspc -O2 --machine=octo-tile sum.c -o sum.elf
dspc-hazards --machine=octo-tile sum.elf
test "$(dspc-sim --machine=octo-tile sum.elf)" = "last 16769025"
