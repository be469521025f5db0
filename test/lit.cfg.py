"""The test suite's configuration.

Substitutions, beside lit's own:

  %clang        the clang that dspc must agree with
  %python       the interpreter that runs lit
  %same-output  [--each-width] FILE.c FLAGS...; see utils/same_output.py
  %bench        the benchmark runner
  %on-machine   FILE.c...; see utils/on_machine.py --help
  %cross        TARGET FILE.c...; see utils/cross.py --help
  %qemu32       PROGRAM.elf, with its console on stdout; likewise %qemu64
  %split        splits the test with split-file into %t, and goes there
  %install      PREFIX; installs the tools there
  %source-dir   the checkout; likewise %build-dir and %llvm-dir

The features `sse2`, `avx2` and `avx512` say what this processor can run.
`--param long` sets the feature `long`, for the tests that take minutes.
"""

import os
import shlex
import sys
from pathlib import Path

import lit.formats

if not hasattr(config, "dspc_tools_dir"):
    lit_config.fatal("run ./build.sh test, or give lit a path under build/test")

source_root = Path(config.test_source_root)
sys.path.insert(0, str(source_root / "utils"))

from on_machine import BOARD  # noqa: E402
from processor import vector_widths  # noqa: E402

# Only there to end a hang.
lit_config.maxIndividualTestTime = 900

config.name = "dspc"
config.test_format = lit.formats.ShTest()
config.suffixes = {".c", ".ll", ".mir", ".mlir", ".s", ".test"}
config.excludes = {"Inputs"}
config.available_features.update(vector_widths())
if Path(config.build_dir, "python", "dspc").exists():
    config.available_features.add("python-package")
if "long" in lit_config.params:
    config.available_features.add("long")
config.environment["PATH"] = os.pathsep.join(
    [config.dspc_tools_dir, config.llvm_tools_dir, config.environment["PATH"]]
)


def script(path):
    return shlex.join([sys.executable, str(source_root / path)])


# Installing and packing both write to the build folder.
exclusively = f"flock {config.test_exec_root}/install.lock"
install = f"cmake --install {config.build_dir} --component tools --prefix"

config.substitutions += [
    ("%install", f"{exclusively} {install}"),
    ("%exclusively", exclusively),
    # The parts keep their line numbers.
    ("%split", "rm -rf %t && split-file --leading-lines %s %t && cd %t"),
    ("%source-dir", str(source_root.parent)),
    ("%build-dir", config.build_dir),
    ("%llvm-dir", str(Path(config.llvm_tools_dir).parent)),
    ("%qemu32", f"qemu-system-riscv32 {BOARD}"),
    ("%qemu64", f"qemu-system-riscv64 {BOARD}"),
    ("%on-machine", script("utils/on_machine.py")),
    ("%cross", script("utils/cross.py")),
    ("%clang", "clang-22"),
    ("%python", shlex.quote(sys.executable)),
    ("%same-output", script("utils/same_output.py")),
    ("%check-program", script("utils/check_program.py")),
    ("%bench", script("bench/run.py") + " --dspc=dspc"),
]
