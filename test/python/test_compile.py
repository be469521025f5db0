# RUN: %pytest %s
"""Inputs, errors and reports of a compile."""

import subprocess
import sys
from pathlib import Path

import pytest

import dspc

PROGRAMS = Path(__file__).resolve().parents[1] / "programs"


def test_files_headers_and_flags(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("k.h").write_text("#define K 3\n")
    Path("a b.c").write_text("int g(void); int f(void) { return g() + N; }")
    Path("-g.c").write_text('#include "k.h"\nint g(void) { return K; }')
    library = dspc.compile(["a b.c", "-g.c"], "-D 'N=1 + 1'")
    assert library.functions == ("f", "g")
    assert library.f() == 5
    assert dspc.compile('#include "k.h"\nint k = K;').k == 3

    monkeypatch.chdir("/")
    with pytest.raises(ValueError, match="name one file"):
        library.module("imported")
    with pytest.raises(ValueError, match="the stages are: mapped, imported"):
        library.module("final", "a b.c")
    assert "llvm.func @g() " in str(library.module("imported", "-g.c"))


def test_errors_hold_the_diagnostics():
    with pytest.raises(dspc.CompileError) as caught:
        dspc.compile("int x;\nfloat x; // a.c:9:9: error: only a comment\n")
    error, note = caught.value.diagnostics
    assert (error.severity, error.location) == (
        "error",
        dspc.Location("source.c", 2, 7),
    )
    assert error.message.startswith("redefinition of 'x'")
    assert (note.severity, note.location.line) == ("note", 1)
    assert "    2 | float x;" in str(caught.value)


def test_warnings_are_kept():
    (warning,) = dspc.compile("int f(void) { int x; return 0; }", ["-Wall"]).diagnostics
    assert str(warning).startswith("source.c:1:19: warning: unused variable 'x'")


@pytest.mark.parametrize(
    ("source", "flags", "message"),
    [
        ("int g(void); int f(void) { return g(); }", "", "undefined reference to `g'"),
        (Path("absent.c"), "", "no such file or directory: 'absent.c'"),
        ([], "", "no input files"),
        ("", "--frobnicate", "unknown argument"),
        ("", "-fsyntax-only", "stop before it links"),
        ("\udcff\0@", "", "error"),
        ('void f(void) { __asm__("bogus"); }', "", "invalid instruction"),
    ],
)
def test_bad_input(source, flags, message):
    with pytest.raises(dspc.CompileError, match=message):
        dspc.compile(source, flags)


@pytest.mark.parametrize("kind", ["crash", "llvm_fatal_error"])
def test_a_crash_of_the_compiler_is_an_exception(kind):
    with pytest.raises(dspc.CrashError, match="dspc crashed"):
        dspc.compile(f"#pragma clang __debug {kind}\n")


def test_compiling_runs_none_of_the_code():
    source = "__attribute__((constructor)) void f(void) { __builtin_trap(); }"
    assert dspc.compile(source).functions == ("f",)


def test_the_interpreter_never_loads_llvm():
    script = """
import dspc
library = dspc.compile("int f(void) { return 1; }")
assert library.f() and list(library.module("affine").walk()) and dspc.machines()
assert "libLLVM" not in open("/proc/self/maps").read()
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_remarks_and_verdicts():
    library = dspc.compile(
        """void tick(void);
        void f(unsigned n, float *c, const float *a) {
          for (unsigned i = 0; i < n; i++)
            for (unsigned j = 0; j < n; j++)
              for (unsigned k = 0; k < n; k++)
                c[i * n + j] += a[i * n + k] * a[k * n + j];
          while (n--) tick();
        }
        __attribute__((weak)) void tick(void) {}"""
    )
    outer, *_, calling = library.report.loops
    assert (outer.function, outer.status, outer.versioned) == ("f", "exact", True)
    assert (outer.location.line, outer.polly) == (3, False)
    assert (calling.status, calling.blockers) == ("rejected", ("call",))
    assert "'tick'" in calling.reasons[0]
    done = [one for one in library.remarks if not one.missed]
    (missed,) = (one for one in library.remarks if one.missed)
    assert any(one.message.startswith("vectorized loop 'j'") for one in done)
    assert missed.location == calling.location
    assert missed.message.endswith(calling.reasons[0])


def test_clones():
    clones = dspc.compile(PROGRAMS / "wcet" / "clone-lengths.c").clones
    clone = next(one for one in clones if one.name == "correlate_13")
    assert (clone.original, clone.arguments) == ("correlate", (None, None, "13"))
    assert (clone.calls, clone.location.line) == (1, 44)
    assert 0 < clone.size < clone.original_size
