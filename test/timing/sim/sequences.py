"""Random RISC-V programs that log the result of every instruction under test."""

from collections.abc import Callable
from random import Random

from operands import DOUBLE, SINGLE, Format, integer

ROUNDING_MODES = ["rne", "rtz", "rdn", "rup", "rmm"]
SCRATCH_BYTES = 1024
LOG_NAME = "log.bin"

# gp points into the log and tp is a temporary; the rest are free.
FRAME = """
.macro host operation, block
  li a0, \\operation
  la a1, \\block
  # QEMU needs these three on one page.
  .balign 16
  slli x0, x0, 0x1f
  ebreak
  srai x0, x0, 7
.endm
.option norvc
.globl _start
_start:
  la gp, log
{body}
  host 0x01, open
  la a1, write
  {store} a0, 0(a1)
  host 0x05, write
  host 0x20, exit

.data
.balign 4096
open: {word} name, 4, {name_length}
write: {word} 0, log, end - log
exit: {word} 0x20026, 0
constants: .dword {constants}
log: .zero {log_bytes}
scratch: .dword {scratch}
end:
name: .asciz "{name}"
"""

# Leaves mcause, mepc and mtval for the log, and skips the instruction.
TRAP_SET_UP = """
  la tp, 1f
  csrw mtvec, tp
  j 2f
1:
  csrr tp, mepc
  addi tp, tp, 4
  csrw mepc, tp
  mret
2:
"""


class Sequence:
    """Registers and memory carry over, so instructions also feed each other."""

    def __init__(self, seed: int, xlen: int, extensions: str) -> None:
        self.rng = Random(f"{seed} {xlen} {extensions}")
        self.xlen = xlen
        self.extensions = extensions
        count = 16 if "e" in extensions else 32
        self.free = [n for n in range(count) if n not in (3, 4)]
        self.store = "sw" if xlen == 32 else "sd"
        self.lines: list[str] = []
        self.constants = [0]
        # For each eight bytes of the log, the lines that lead up to them.
        self.entries: list[range] = []
        self.case_start = 0

    def emit(self, *lines: str) -> None:
        self.lines += lines

    def pick(self, names: str, only_rv64: str = "") -> str:
        return self.rng.choice(f"{names} {only_rv64 * (self.xlen == 64)}".split())

    def x(self, *, zero: bool = True, compact: bool = False) -> str:
        return f"x{self.rng.choice(range(8, 16) if compact else self.free[not zero :])}"

    def f(self, *, compact: bool = False) -> str:
        return f"f{self.rng.choice(range(8, 16) if compact else range(32))}"

    def source(self, register: str = "") -> str:
        register = register or self.x()
        if self.rng.random() < 0.8:
            self.emit(f"li {register}, {integer(self.rng, self.xlen):#x}")
        return register

    def float_source(self, form: Format, bits: int, register: str = "") -> str:
        register = register or self.f()
        if self.rng.random() < 0.9:
            # Now and then a single is loaded as a double, without its NaN box.
            unboxed = "d" in self.extensions and self.rng.random() < 0.03
            load = "fld" if form is DOUBLE or unboxed else "flw"
            address = f"constants + {8 * len(self.constants)}"
            self.emit(f"{load} {register}, {address}, tp")
            self.constants.append(bits)
        return register

    def log(self, register: str) -> None:
        float_store = "fsd" if "d" in self.extensions else "fsw"
        self.entries.append(range(self.case_start, len(self.lines)))
        store = float_store if register[0] == "f" else self.store
        self.emit(f"{store} {register}, 0(gp)", "addi gp, gp, 8")

    def log_csr(self, *names: str) -> None:
        for name in names:
            self.emit(f"csrr tp, {name}")
            self.log("tp")

    def test(self, name: str, result: str, *operands: object) -> None:
        line = f"{name} {', '.join(map(str, [result, *operands]))}"
        if name.startswith("c."):
            line = f".option rvc; {line}; .option norvc"
        self.emit(line)
        self.log(result)

    def address(self, base: str, offset: int = 0, alignment: int = 1) -> str:
        place = self.rng.randrange(0, SCRATCH_BYTES - 8, alignment)
        self.emit(f"la {base}, scratch + {place - offset}")
        return f"{offset}({base})"

    def skip_if(self, jump: str) -> None:
        self.emit("li tp, 0", jump, "li tp, 1", "1:")
        self.log("tp")

    def arithmetic(self) -> None:
        name = self.pick(
            "add sub sll slt sltu xor srl sra or and", "addw subw sllw srlw sraw"
        )
        self.test(name, self.x(), self.source(), self.source())

    def immediate(self) -> None:
        name = self.pick("addi slti sltiu xori ori andi", "addiw")
        self.test(name, self.x(), self.source(), integer(self.rng, 12) - 2048)
        name = self.pick("slli srli srai", "slliw srliw sraiw")
        amount = self.rng.randrange(32 if name.endswith("w") else self.xlen)
        self.test(name, self.x(), self.source(), amount)
        self.test(self.pick("lui auipc"), self.x(), integer(self.rng, 20))

    def memory(self) -> None:
        name = self.pick("lb lh lw lbu lhu sb sh sw", "ld lwu sd")
        register, offset = self.source(), self.rng.randint(-2048, 2047)
        self.test(name, register, self.address(self.x(zero=False), offset))

    def control(self) -> None:
        name = self.pick("beq bne blt bge bltu bgeu")
        self.skip_if(f"{name} {self.source()}, {self.source()}, 1f")
        link, base = self.x(), self.x(zero=False)
        offset = self.rng.randint(-2047, 2047)
        # jalr drops the lowest bit of its target.
        self.emit(f"la {base}, 1f + {self.rng.getrandbits(1) - offset}")
        self.skip_if(
            self.rng.choice([f"jal {link}, 1f", f"jalr {link}, {offset}({base})"])
        )
        self.log(link)

    def multiply(self) -> None:
        name = self.pick(
            "mul mulh mulhsu mulhu div divu rem remu", "mulw divw divuw remw remuw"
        )
        self.test(name, self.x(), self.source(), self.source())

    def atomic(self) -> None:
        size = self.pick(".w", ".d") + self.rng.choice(["", ".aq", ".rl", ".aqrl"])
        operand, base = self.source(), self.x(zero=False)
        address = self.address(base, alignment=8 if ".d" in size else 4)
        if self.rng.random() < 0.7:
            name = self.pick("swap add xor and or min max minu maxu")
            self.test(f"amo{name}{size}", self.x(), operand, address)
            return
        if self.rng.random() < 0.7:
            self.test(f"lr{size}", "tp", address)
        if self.rng.random() < 0.2:
            self.address(base, alignment=8)
        self.test(f"sc{size}", self.x(), operand, address)

    def csr(self) -> None:
        name = self.pick("mscratch fflags frm fcsr")
        operation = self.pick("csrrw csrrs csrrc")
        if self.rng.getrandbits(1):
            self.test(operation, self.x(), name, self.source())
        else:
            self.test(f"{operation}i", self.x(), name, self.rng.randrange(32))
        self.log_csr("mscratch", "fcsr")
        if self.rng.random() < 0.2:
            self.emit(self.rng.choice(["ecall", "unimp", "csrw mhartid, x1"]))
            self.log_csr("mcause", "mepc", "mtval")

    def floating(self) -> None:
        rng = self.rng
        form = DOUBLE if "d" in self.extensions and rng.random() < 0.7 else SINGLE
        s = form.suffix
        a, b, c = (self.float_source(form, bits) for bits in form.triple(rng))
        # The simulator's fast path depends on the mode and on the inexact flag.
        frm = rng.choice([0, 0, rng.randrange(5), rng.randrange(8)])
        flags = rng.choice([0, 0, 1, rng.randrange(32)])
        self.emit(f"csrwi frm, {frm}", f"csrwi fflags, {flags}")
        mode = rng.choice(["dyn", rng.choice(ROUNDING_MODES)])
        whole = self.pick("w wu", "l lu")
        choices: list[tuple[str, ...]] = [
            *((f"f{n}.{s}", self.f(), a, b, mode) for n in ("add", "sub")),
            *((f"f{n}.{s}", self.f(), a, b, mode) for n in ("mul", "div") * 2),
            *(
                (f"f{n}.{s}", self.f(), a, b, c, mode)
                for n in ("madd", "msub", "nmadd", "nmsub")
            ),
            (f"fsqrt.{s}", self.f(), a, mode),
            (f"f{self.pick('sgnj sgnjn sgnjx min max')}.{s}", self.f(), a, b),
            (f"f{self.pick('eq lt le')}.{s}", self.x(), a, b),
            (f"fclass.{s}", self.x(), a),
            (f"fcvt.{whole}.{s}", self.x(), a, mode),
            (f"fcvt.{s}.{whole}", self.f(), self.source(), mode),
        ]
        if form.width <= self.xlen:
            move = "w" if form is SINGLE else "d"
            there = (f"fmv.x.{move}", self.x(), a)
            choices.append(rng.choice([there, (f"fmv.{move}.x", self.f(), self.x())]))
        if "d" in self.extensions:
            other = "s" if form is DOUBLE else "d"
            choices.append((f"fcvt.{other}.{s}", self.f(), a, mode))
        self.test(*rng.choice(choices))
        self.log_csr("fflags", "mepc")

    def float_memory(self) -> None:
        form = DOUBLE if "d" in self.extensions and self.rng.getrandbits(1) else SINGLE
        name = self.pick("fld fsd" if form is DOUBLE else "flw fsw")
        register = self.float_source(form, form.any(self.rng))
        offset = self.rng.randint(-2048, 2047)
        self.test(name, register, self.address(self.x(zero=False), offset))

    def compressed(self) -> None:
        rng = self.rng
        a, b = (self.source(self.x(compact=True)) for _ in range(2))
        full, small = self.source(self.x(zero=False)), rng.randint(-32, 31)
        upper = rng.choice([rng.randint(1, 31), rng.randint(0xFFFE0, 0xFFFFF)])
        choices: list[tuple[str, str, *tuple[object, ...]]] = [
            (self.pick("c.sub c.xor c.or c.and", "c.addw c.subw"), a, b),
            (self.pick("c.add c.mv"), full, self.x(zero=False)),
            (self.pick("c.li c.addi", "c.addiw"), full, small or 1),
            (self.pick("c.srli c.srai"), a, rng.randrange(1, self.xlen)),
            ("c.slli", full, rng.randrange(1, self.xlen)),
            ("c.andi", a, small),
            ("c.lui", a, upper),
            ("c.addi16sp", "x2", 16 * (small or 1)),
            ("c.addi4spn", a, "x2", 4 * rng.randint(1, 255)),
        ]
        self.test(*rng.choice(choices))

    def compressed_memory(self) -> None:
        wide = "c.flw c.fsw" if self.xlen == 32 else "c.ld c.sd"
        name = self.pick(f"c.lw c.sw c.fld c.fsd {wide}")
        on_stack = self.rng.getrandbits(1)
        if name.startswith("c.f"):
            register = self.f(compact=not on_stack)
        else:
            register = self.source(self.x(zero=False, compact=not on_stack))
        offset = (4 if name[-1] == "w" else 8) * self.rng.randrange(32 << on_stack)
        base = "x2" if on_stack else self.x(compact=True)
        self.test(name + "sp" * on_stack, register, self.address(base, offset))

    def compressed_control(self) -> None:
        tested, base = self.source(self.x(compact=True)), self.x(zero=False)
        self.emit(f"la {base}, 1f")
        jumps = [f"c.{name} {tested}, 1f" for name in ("beqz", "bnez")]
        jumps += [f"c.jr {base}", f"c.jalr {base}", "c.j 1f"]
        jumps += ["c.jal 1f"] * (self.xlen == 32)
        self.skip_if(f".option rvc; {self.rng.choice(jumps)}; .option norvc")
        self.log("x1")

    def generate(self, focus: str, cases: int) -> str:
        """The assembly text, with most cases from the extension `focus`."""
        base = [self.arithmetic, self.immediate, self.memory, self.control]
        floats = [*[self.floating] * 20, self.float_memory, self.csr]
        kinds: dict[str, list[Callable[[], None]]] = {
            "m": [self.multiply],
            "a": [self.atomic],
            "f": floats,
            "d": floats,
            "c": [self.compressed, self.compressed_memory, self.compressed_control],
        }
        # QEMU's reset code leaves values in some registers.
        self.emit(*(f"li x{n}, 0" for n in self.free))
        if "f" in self.extensions:
            self.emit(TRAP_SET_UP, "li tp, 0x2000", "csrs mstatus, tp")
        for _ in range(cases):
            self.case_start = len(self.lines)
            focused = self.rng.random() < 0.9
            self.rng.choice(kinds.get(focus, base) if focused else base)()
        scratch = (integer(self.rng, 64) for _ in range(SCRATCH_BYTES // 8))
        return FRAME.format(
            body="\n".join(self.lines),
            store=self.store,
            word=".word" if self.xlen == 32 else ".dword",
            name=LOG_NAME,
            name_length=len(LOG_NAME),
            constants=", ".join(map(hex, self.constants)),
            log_bytes=8 * len(self.entries),
            scratch=", ".join(map(hex, scratch)),
        )
