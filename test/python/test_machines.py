# RUN: %pytest %s
"""Machines, and programs for them under the timing tools."""

import dataclasses
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

import dspc

PROGRAMS = Path(__file__).resolve().parents[1] / "programs"

ECHO = """
#include <stdio.h>
volatile int limit = 5, sink;
__attribute__((noinline)) void task(void) {
  for (int i = 0; i < limit; i++)
    sink = i;
}
int main(int argc, char **argv) {
  task();
  for (int c; (c = getchar()) != EOF;)
    putchar(c + 1);
  fputs(argv[argc - 1], stderr);
  return 3;
}
"""


@pytest.fixture(scope="module")
def echo():
    return dspc.compile(ECHO, machine="exposed-rv32")


def test_each_shipped_machine_survives_its_own_text():
    assert "quad-dsp" in dspc.machines()
    for name in dspc.machines():
        machine = dspc.Machine.load(name)
        assert dspc.Machine.parse(machine.yaml) == machine


def test_replace(tmp_path):
    old = dspc.Machine.load("quad-dsp")
    new = old.replace(cores=np.int64(2), bank_size="64K", latency_load=7, dma=None)
    assert (new.cores, new.local.bank_size, new.dma) == (2, 65536, None)
    assert new.pipeline.latency == dataclasses.replace(old.pipeline.latency, load=7)
    assert (old.cores, old.dma.bytes_per_cycle) == (4, 2.67)
    assert new.replace(dma=old.dma).dma == old.dma
    cached = new.replace(cores=1, icache_size="1K", icache_ways=2, icache_line=16)
    assert dataclasses.astuple(cached.icache) == (1024, 2, 16)
    (tmp_path / "chip.yaml").write_text(new.yaml)
    assert dspc.Machine.load(tmp_path / "chip.yaml") == new


def test_bad_machines():
    machine = dspc.Machine.load("quad-dsp")
    for changes, message in [
        ({"cores": 0}, "'cores'"),
        ({"cores": "2\nisa: x"}, "'cores'"),
        ({"bank_size": "2M"}, "stride"),
        ({"size": 1}, "ambiguous key 'size'; write one of: external_size"),
        ({"speed": 1}, "unknown key 'speed'"),
    ]:
        with pytest.raises(dspc.MachineError, match=message):
            machine.replace(**changes)
    with pytest.raises(dspc.MachineError, match="the shipped machines are"):
        dspc.compile("", machine="absent")
    with pytest.raises(dspc.MachineError, match=r"machine:1: .*isa"):
        dspc.Machine.parse("")


def test_sweep(capsys):
    points = dspc.sweep(
        lambda machine: machine.cores * machine.local.banks,
        "quad-dsp",
        cores=[1, 4],
        banks=range(2, 4),
    )
    assert [one.value for one in points] == [2, 3, 8, 12]
    assert points[2].changes == {"cores": 4, "banks": 2}
    assert "4/4" in capsys.readouterr().err
    with pytest.raises(dspc.MachineError):
        dspc.sweep(pytest.fail, "quad-dsp", cores=[1, 0])


def test_a_run_has_its_own_console(echo):
    run = echo.simulate(arguments=["two words"], stdin=b"HAL\xfd", profile=True)
    assert (run.exit_status, run.stderr) == (3, "two words")
    assert run.stdout.encode(errors="surrogateescape") == b"IBM\xfe"
    assert sum(one.cycles for one in run.profile) == run.cycles


def test_counts_are_those_of_the_command(echo, tmp_path):
    stats = tmp_path / "stats.json"
    command = ["dspc-sim", "--machine=exposed-rv32", "--measure=task", echo.path]
    subprocess.run([*command, f"--stats={stats}"], stdin=subprocess.DEVNULL)
    expected, run = json.loads(stats.read_text()), echo.simulate("task")
    assert (run.cycles, run.nops) == (expected["cycles"], expected["nops"])
    assert run.measure.cycles == expected["measure"]["cycles"]

    issues = echo.trace("task", run.measure.instructions + 1)
    assert issues[-1].cycle - issues[0].cycle == run.measure.cycles
    assert sum(one.text == "nop" for one in issues[:-1]) == run.measure.nops > 0
    assert (issues[-2].function, issues[-1].function) == ("task", "main")
    assert echo.trace("task", 2, skip=3) == issues[3:5]


def test_failed_runs(echo):
    with pytest.raises(dspc.SimulationError, match="too early") as caught:
        echo.simulate(machine=echo.machine.replace(load=9))
    assert (caught.value.simulation.hazards, caught.value.simulation.exit_status) == (
        1,
        None,
    )
    with pytest.raises(dspc.SimulationError, match="100 cycles"):
        echo.simulate(max_cycles=100)
    with pytest.raises(ValueError, match="range"):
        echo.simulate(max_cycles=-1)
    for ask in (echo.simulate, echo.trace, echo.wcet):
        with pytest.raises(dspc.Error, match="absent"):
            ask("absent")


def test_wcet(echo):
    with pytest.raises(dspc.UnboundedError) as caught:
        echo.wcet("task")
    error, note = caught.value.diagnostics
    assert (error.location.file, error.location.line) == ("source.c", 5)
    annotation = note.message.partition(": ")[2].replace("COUNT", "5")
    bound = echo.wcet("task", annotations=annotation)
    assert 0 <= bound.cycles - echo.simulate("task").measure.cycles < 20
    # The header may run once more than the body.
    assert bound.loops[0].origin == "annotation"
    assert bound.loops[0].bound in (5, 6)
    assert sum(block.cycles for block in bound.blocks) == bound.cycles
    assert any(edge.target <= edge.source and edge.count >= 4 for edge in bound.edges)


def test_banks_and_timeline():
    program = dspc.compile(PROGRAMS / "dsp" / "real-updates.c", machine="quad-dsp")
    for core in range(4):
        kinds = {one.kind for one in program.banks if one.core == core}
        assert kinds >= {"buffers", "piece", "stack", "runtime"}
    own = [one for one in program.banks if one.core == 0 and one.kind != "buffers"]
    pieces = [one for one in own if one.kind == "piece"]
    assert "signal_a" in {one.name for one in pieces}
    for piece in pieces:
        end = piece.offset + piece.size
        assert [one for one in own if piece.offset <= one.offset < end] == [piece]

    run = program.simulate("kernel", timeline=True)
    (call,) = (one for one in run.timeline if one.track == "measured")
    assert call.cycles == run.measure.cycles
    assert (
        sum(one.cycles for one in run.timeline if one.track == "core 2") == run.cycles
    )
    assert program.trace("kernel", 1)[0].cycle == call.start


def test_a_mapped_module_keeps_its_machine():
    machine = dspc.Machine.load("quad-dsp").replace(cores=3)
    mapped = dspc.compile(PROGRAMS / "dsp" / "block-fir.c", machine=machine).module(
        "mapped"
    )
    assert list(mapped.walk("dsp.spmd"))
    lowered = mapped.run("cse").run("builtin.module(dspc-to-lowered)")
    assert "llvm.call @dspc_fork" in str(lowered)


def test_ctrl_c_stops_a_simulation(tmp_path):
    script = """
import dspc, os
program = dspc.compile('''#include <stdio.h>
int main(void) { fclose(fopen("started", "w")); for (;;) {} }''', machine="mcu-rv32")
try:
    program.simulate()
except KeyboardInterrupt:
    print(program.trace("main", 1)[0].function)
"""
    with subprocess.Popen(
        [sys.executable, "-c", script],
        cwd=tmp_path,
        stdout=subprocess.PIPE,
        # A shell starts a background job with SIGINT ignored.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as python:
        while not (tmp_path / "started").exists():
            assert python.poll() is None
            time.sleep(0.01)
        children = Path(f"/proc/{python.pid}/task/{python.pid}/children").read_text()
        python.send_signal(signal.SIGINT)
        assert python.communicate()[0] == b"main\n"
    with pytest.raises(ProcessLookupError):
        os.kill(int(children), 0)
