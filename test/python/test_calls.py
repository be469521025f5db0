# RUN: %pytest %s
"""Calls of compiled C, and what they refuse."""

import gc
import threading
from pathlib import Path

import numpy as np
import pytest

import dspc

SOURCE = """
#include <complex.h>
#include <math.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

void scale(int n, float *x, float by) { while (n--) *x++ *= by; }
void *address(const void *p) { return (void *)p; }
uintptr_t number(const void *p) { return (uintptr_t)p; }
double trace(int n, const double a[n][n]) {
  double sum = 0;
  for (int i = 0; i < n; i++) sum += a[i][i];
  return sum;
}
int last(const int16_t rgb[][3], unsigned row) { return rgb[row][2]; }
size_t length(const char *text) { return strlen(text); }
int8_t negate(int8_t x) { return -x; }
uint64_t flip(uint64_t x) { return ~x; }
_Bool opposite(_Bool x) { return !x; }
long double half(long double x) { return x / 2; }
float complex turn(float complex z, const double complex *by) { return z * *by; }
enum mode { LOW = -1, HIGH = 5 };
enum mode other(enum mode m) { return m == LOW ? HIGH : LOW; }
double many(char a, float b, long c, double d, short e, int f, int g, int h, int i) {
  return a + b + c + d + e + f + g + h + i;
}
double root(double x) { return cbrt(x); }
int step(void) { return 41; }
int next(void) { int (*volatile call)(void) = step; return call() + 1; }
int remarks(void) { return 7; }

struct state { char tag; double history[2][3]; unsigned bits : 3; int count; };
void push(struct state *s) { s->history[1][2] = s->count++; }
struct state *create(void) { return calloc(1, sizeof(struct state)); }
int destroy(struct state *s) { int count = s->count; free(s); return count; }

float table[2][3];
const int fixed = 9;
int counter;
float corner(void) { return table[1][2] + counter; }

void meet(int *flags) {
  atomic_store((_Atomic int *)flags, 1);
  while (!atomic_load((_Atomic int *)flags + 1)) {}
}

static int hidden(void) { return 0; }
int by_value(struct state s) { return s.count + hidden(); }
int variadic(int n, ...) { return n; }
"""


@pytest.fixture(scope="module")
def c():
    return dspc.compile(SOURCE)


def test_arrays_are_not_copied(c):
    x = np.ones((4, 5), np.float32)
    assert c.scale(10, x[2:], by=3) is None
    assert x[:, 0].tolist() == [1, 1, 3, 3]
    assert c.number(x[1:]) == x.ctypes.data + 20


def test_numbers_of_each_kind(c):
    assert c.negate(np.int64(100)) == -100
    assert c.flip(1) == 2**64 - 2
    assert (c.opposite(False), c.opposite(np.True_)) == (True, False)
    assert c.half(3) == 1.5
    assert c.turn(1 + 2j, np.array([1j])) == -2 + 1j
    assert c.other(5) == -1
    assert c.many(1, 2.5, 3, 4.25, 5, 6, 7, 8, 9) == 45.75
    assert c.root(8) == 2


def test_declared_shapes(c):
    assert c.trace(3, np.eye(3)) == 3
    assert c.trace(2, np.ones((5, 2))) == 2
    assert c.last(np.arange(6, dtype=np.int16).reshape(2, 3), 1) == 5
    assert c.length(b"abc") == 3
    assert c.trace.declaration == "double trace(int n, const double a[n][n])"
    assert c.trace.parameters[1] == dspc.Parameter(
        "a", "const double a[n][n]", True, np.dtype(float), ("n", "n"), False
    )


def read_only():
    array = np.ones(4, np.float32)
    array.flags.writeable = False
    return array


@pytest.mark.parametrize(
    ("array", "kind", "message"),
    [
        (np.ones(4), TypeError, "needs an array of float32, not of float64"),
        (np.ones(4, ">f4"), TypeError, "not of >f4"),
        ([1.0] * 4, TypeError, "needs a NumPy array of float32, not a list"),
        (bytearray(16), TypeError, "not a bytearray"),
        (4, TypeError, "not a int"),
        (np.float32(1), TypeError, "needs an array, not a scalar"),
        (np.ones(8, np.float32)[::2], ValueError, "C-contiguous"),
        (np.ones((2, 2), np.float32).T, ValueError, "C-contiguous"),
        (read_only(), ValueError, "read-only"),
        (np.zeros(17, np.uint8)[1:].view(np.float32), ValueError, "aligned to 4"),
    ],
)
def test_wrong_arrays(c, array, kind, message):
    with pytest.raises(kind, match=rf"scale\(\): 'float \*x' .*{message}"):
        c.scale(4, array, 2)


@pytest.mark.parametrize(
    ("name", "arguments", "kind", "message"),
    [
        ("trace", (2, np.ones(4)), ValueError, "rank 2, not 1"),
        ("trace", (2, np.ones((2, 3))), ValueError, "2 elements along axis 1, not 3"),
        ("trace", (2, np.ones((1, 2))), ValueError, "at least 2 elements along axis 0"),
        ("trace", (2, None), TypeError, "not a NoneType"),
        ("last", (np.ones((1, 4), np.int16), 0), ValueError, "3 elements along axis 1"),
        ("last", (np.ones((1, 3), np.int16), -1), OverflowError, "cannot hold -1"),
        ("negate", (128,), OverflowError, "'int8_t x' cannot hold 128"),
        ("flip", (2**64,), OverflowError, "cannot hold"),
        ("negate", (1.0,), TypeError, "cannot be a float"),
        ("half", ("1",), TypeError, "cannot be a str"),
        ("opposite", ("no",), TypeError, "cannot be a str"),
        ("negate", (), TypeError, "takes 1 arguments, not 0"),
    ],
)
def test_wrong_arguments(c, name, arguments, kind, message):
    with pytest.raises(kind, match=message):
        c[name](*arguments)


def test_a_keyword_must_name_the_missing_parameter(c):
    with pytest.raises(TypeError, match="'float by' is missing"):
        c.scale(0, None, n=1)


def test_structures_and_handles(c):
    state = np.zeros((), c.push.parameters[0].dtype)
    state["count"] = 6
    c.push(state)
    assert (state["count"], state["history"][1, 2]) == (7, 6)
    handle = c.create()
    c.push(handle)
    assert c.destroy(handle) == 1
    assert c.address(None) is None


def test_variables_are_the_objects_themselves(c):
    c.table[1, 2] = 2.5
    c.counter[...] = 4
    assert c.corner() == 6.5
    assert c.fixed == 9
    assert not c.fixed.flags.writeable
    with pytest.raises(AttributeError, match=r"counter\[...\] = value"):
        c.counter = 1


def test_names(c):
    # libc has a `step` too.
    assert c.next() == 42
    assert c["remarks"]() == 7
    assert "hidden" not in dir(c)
    assert "scale" in dir(c)
    with pytest.raises(AttributeError, match="exports no 'hidden'; it has: scale"):
        c.hidden()
    with pytest.raises(TypeError, match="'struct state s' cannot be passed by value"):
        c["by_value"]
    with pytest.raises(TypeError, match="it is variadic"):
        c["variadic"]


def test_the_gil_is_released(c):
    # With the GIL held, C would wait forever for this thread's answer.
    flags = np.zeros(2, np.int32)
    thread = threading.Thread(target=c.meet, args=[flags])
    thread.start()
    while not flags[0]:
        thread.join(0.001)
    assert thread.is_alive()
    flags[1] = 1
    thread.join()


def test_code_stays_loaded_just_as_long_as_it_is_used():
    def is_loaded():
        gc.collect()
        return path in Path("/proc/self/maps").read_text()

    library = dspc.compile("int x[2] = {3, 4}; int f(void) { return x[1]; }")
    path, f, x = str(library.path), library.f, library.x
    del library
    assert is_loaded()
    assert not Path(path).parent.exists()
    assert f() == 4
    del f
    assert is_loaded()
    assert x.tolist() == [3, 4]
    del x
    assert not is_loaded()
