# RUN: %pytest %s
"""MLIR modules and polyhedral models."""

from typing import get_args

import pytest

import dspc

TWICE = """
func.func @f(%x: i32) -> i32 {
  %a = arith.muli %x, %x : i32
  %b = arith.muli %x, %x : i32
  %c = arith.addi %a, %b : i32 loc("f.c":7:3)
  return %c : i32
}
"""

KERNELS = """
void product(int n, float *c, const float *a, const float *b) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i * n + j] += a[i * n + k] * b[k * n + j];
}

void heat(int steps, int max, float *a, float *b) {
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < max - 1; i++)
      b[i] = a[i - 1] + a[i + 1];
    for (int i = 1; i < max - 1; i++)
      a[i] = b[i];
  }
}
"""


@pytest.fixture(scope="module")
def kernels():
    return dspc.compile(KERNELS, "-march=x86-64")


def test_walk():
    module = dspc.Module.parse(TWICE)
    names = [one.name for one in module.walk()]
    assert names[:4] == ["builtin.module", "func.func", "arith.muli", "arith.muli"]
    (add,) = module.walk("arith.addi")
    assert add.location == dspc.Location("f.c", 7, 3)
    assert [(one.name, one.type) for one in add.operands] == [
        ("%0", "i32"),
        ("%1", "i32"),
    ]
    assert add.text == "%2 = arith.addi %0, %1 : i32"
    assert add.results[0].users[0].name == "func.return"
    assert add.parent.attributes["sym_name"] == '"f"'
    argument = add.operands[0].owner.operands[0]
    assert argument.owner is add.parent.regions[0][0]
    assert len(argument.users) == 2


def test_a_pass_and_its_difference():
    before = dspc.Module.parse(TWICE)
    after = before.run("func.func(cse)")
    changes = [line for line in before.diff(after).text.splitlines() if line[0] in "+-"]
    assert len(changes) == 1
    assert changes[0].startswith("-")
    assert "arith.muli" in changes[0]
    assert not after.diff(after.run("cse"))
    assert [bool(step.diff) for step in before.steps("cse, cse")] == [True, False]
    # Only numbers differ here.
    assert before.diff(dspc.Module.parse(TWICE.replace("%a, %b", "%b, %a")))


@pytest.mark.parametrize(
    ("text", "pipeline", "message"),
    [
        ("func.func @f(", "", "<mlir>:1:13: error: expected"),
        (TWICE.replace("-> i32", "-> f32"), "", "doesn't match function result type"),
        ('"no.such"() : () -> ()', "", "unregistered dialect"),
        (TWICE, "no-such-pass", "does not refer to a registered pass"),
        (TWICE, "cse{speed=1}", "speed"),
        (TWICE, "cse)(", "pipeline"),
        (TWICE, "func.func(dspc-schedule)", "restricted to 'builtin.module'"),
    ],
)
def test_bad_text_is_an_exception(text, pipeline, message):
    with pytest.raises(dspc.CompileError, match=message) as caught:
        dspc.Module.parse(text).run(pipeline)
    assert caught.value.diagnostics[0].severity == "error"


def test_text_that_overflows_the_parsers_stack_is_an_exception():
    with pytest.raises(dspc.CrashError, match="Segmentation fault"):
        dspc.Module.parse("module attributes {a.b = " + "[" * 1_000_000)


def test_each_stage(kernels):
    modules = {stage: kernels.module(stage) for stage in get_args(dspc.Stage)}
    assert "scf.for" in str(modules["imported"])
    assert "affine.for" not in str(modules["imported"])
    assert "vector.load" in str(modules["scheduled"])
    dialects = {one.name.split(".")[0] for one in modules["lowered"].walk()}
    assert dialects == {"builtin", "llvm"}
    load = next(modules["affine"].walk("affine.load"))
    assert load.location == dspc.Location("source.c", 6, 25, "a[i * n + k]")


def test_steps_have_their_own_remarks(kernels):
    steps = kernels.module("affine").steps("dspc-to-scheduled")
    said = {step.name: [one.message for one in step.after.remarks] for step in steps}
    assert said["dspc-vectorize"]
    assert all(one.startswith("vectorized") for one in said["dspc-vectorize"])
    assert "vector.load" in steps[-1].diff.text


def test_model_of_a_product(kernels):
    nest = kernels.nests[0]
    (statement,) = nest.statements
    assert (nest.location.line, nest.parameters) == (3, ("n",))
    assert (statement.counters, statement.writes) == (
        ("i", "j", "k"),
        ("c[i * n + j]",),
    )
    assert (
        nest.domain
        == "[n] -> { S0[i, j, k] : 0 <= i < n and 0 <= j < n and 0 <= k < n }"
    )
    assert nest.original.map == "[n] -> { S0[i, j, k] -> [i, j, k] }"
    assert nest.best.cycles < nest.original.cycles

    assert not nest.plane("i", "j", {"n": 3}).arrows
    along_k = [((0, j, k), (0, j, k + 1)) for j in range(3) for k in range(2)]
    assert list(nest.plane("j", "k", {"n": 3}).arrows) == along_k

    size = nest.best.tile_sizes["j"]
    tiles = nest.plane("j", "k", {"n": 2 * size}).tiles
    assert len({tile for (_, j, k), tile in tiles.items() if k == 0 and j < size}) == 1
    assert len({tile for (_, _, k), tile in tiles.items() if k == 0}) == 2


def test_names_that_clash(kernels):
    # Two loops count with `i`, and `max` is a word of isl's.
    nest = kernels.nests[1]
    assert set(nest.parameters) == {"steps", "max_"}
    arrows = nest.plane("i", "t", {"steps": 2, "max_": 5}).arrows
    sources = {source for source, target in arrows if target == (0, 1, 1)}
    assert sources == {(1, 0, 0), (1, 1, 0), (1, 2, 0)}
    with pytest.raises(ValueError, match="give a value to each of"):
        nest.plane("i", "t", {"steps": 2})
    with pytest.raises(ValueError, match="no statement has both"):
        nest.plane("i", "q", {})
    with pytest.raises(dspc.Error, match="no iteration runs"):
        nest.plane("i", "t", {"steps": 0, "max_": 5})
