# RUN: %pytest %s
"""The magic, rich output and pictures, beyond what the notebooks do."""

import dataclasses

import numpy as np
import pytest
from IPython.core.error import UsageError
from IPython.core.interactiveshell import InteractiveShell

import dspc
from dspc import plot

SQUARES = """
int x[64];
__attribute__((noinline)) void kernel(void) {
  for (int i = 0; i < 64; i++)
    x[i] *= x[i];
}
int main(void) { kernel(); }
"""


@pytest.fixture(scope="module")
def shell():
    shell = InteractiveShell.instance()
    shell.run_line_magic("load_ext", "dspc")
    return shell


@pytest.fixture(scope="module")
def program():
    return dspc.compile(SQUARES, "-fno-dspc", machine="exposed-rv32")


def test_the_magic_defines_functions(shell, capsys):
    cell = "int f(int x) { int y; return x + N; } int g(int n, ...) { return n; }"
    assert shell.run_cell_magic("dspc", "-DN=2 --quiet -Wall --name=lib", cell) is None
    assert shell.ev("f(1), lib.f(2)") == (3, 4)
    said = capsys.readouterr().out
    assert "source.c:2:20: warning: unused variable 'y'" in said
    assert "g() cannot be called: it is variadic" in said


def test_the_magic_takes_a_machine_from_a_variable(shell):
    shell.user_ns["chip"] = dspc.Machine.load("mcu-rv32").replace(mul=9)
    built = shell.run_cell_magic("dspc", "--machine chip", SQUARES)
    assert built.machine.pipeline.latency.mul == 9


def test_the_magic_reports_errors_without_a_traceback(shell, capsys):
    result = shell.run_cell("%%dspc\nint x;\nint y = ;")
    assert isinstance(result.error_in_exec, dspc.CompileError)
    said = capsys.readouterr().out
    assert "source.c:3:9: error: expected expression" in said
    assert "build.py" not in said
    for line in ("--name", "--name a-b"):
        with pytest.raises(UsageError, match="--name"):
            shell.run_cell_magic("dspc", line, "int x;")


def test_ir_is_highlighted_and_escaped():
    module = dspc.Module.parse('func.func private @f() attributes {a = "<img src=x>"}')
    for html in (
        module._repr_html_(),
        dspc.Module.parse("").diff(module)._repr_html_(),
    ):
        assert '">func.func</span>' in html
        assert "&lt;img src=x&gt;" in html
        assert "<img" not in html


def test_the_pipeline_has_a_bar_for_each_nop_and_latency(program):
    (axes,) = plot.pipeline(program, "kernel", 20).axes
    rows = [label.get_text().split()[0] for label in axes.get_yticklabels()]
    widths = [[] for _ in rows]
    for bar in axes.patches:
        widths[round(bar.get_y())].append(bar.get_width())
    latency = program.machine.pipeline.latency
    for name, cycles in {
        "nop": 1,
        "sw": 1,
        "lw": latency.load,
        "mul": latency.mul,
    }.items():
        assert sum(widths[rows.index(name)]) == cycles


def test_a_single_loop_is_drawn_on_a_line():
    source = "void f(int n, int *x) { for (int i = 0; i < n; i++) x[i + 3] += x[i]; }"
    (nest,) = dspc.compile(source).nests
    (axes,) = plot.iteration_space(nest, sizes={"n": 5}).axes
    arrows = [(one.xyann, one.xy) for one in axes.texts]
    assert arrows == [((0, 0), (3, 0)), ((1, 0), (4, 0))]
    with pytest.raises(ValueError, match="no statement"):
        plot.iteration_space(nest, y="i")


def test_the_timeline_has_an_area_for_each_activity():
    run = dspc.compile(SQUARES, machine="cached-rv32").simulate("kernel", timeline=True)
    areas = [
        np.dot(floor - top, np.diff(edges))
        for top, edges, floor in (
            one.get_data() for one in plot.timeline(run).axes[0].patches
        )
    ]
    cycles = np.array(dataclasses.astuple(run.measure.cores[0]))
    assert np.count_nonzero(cycles) == 2
    assert areas / sum(areas) == pytest.approx(cycles / run.measure.cycles)


def test_pictures_say_what_they_lack(program, tmp_path, monkeypatch):
    with pytest.raises(ValueError, match="no local banks"):
        plot.banks(program)
    with pytest.raises(ValueError, match=r"simulate\(timeline=True\)"):
        plot.timeline(program.simulate())

    graph = plot.worst_path(program.wcet("kernel"))
    graph.savefig(tmp_path / "path.png")
    assert (tmp_path / "path.png").read_bytes().startswith(b"\x89PNG")
    with pytest.raises(ValueError, match="the formats are"):
        graph.savefig(tmp_path / "path.doc")
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(dspc.ToolchainError, match="install the package graphviz"):
        graph.savefig(tmp_path / "path.svg")
    assert [path.name for path in tmp_path.iterdir()] == ["path.png"]
