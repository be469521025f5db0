// Every semihosting call, on RV32 and RV64.

// RUN: rm -rf %t && mkdir %t && cd %t
// DEFINE: %{build} = -O1 -ffreestanding -mcmodel=medany %s %S/Inputs/start.s
// RUN: %link32 -march=rv32im %{build} -o 32.elf
// RUN: %link64 -march=rv64im %{build} -o 64.elf
// RUN: echo "{isa: rv64im, abi: lp64, external: {base: 0x80000000, size: 1M}}" > 64.yaml

// DEFINE: %{run} = --frequency=1000 -- plain 'two words' '' 'a"b\c' --stats
// RUN: echo typed | sh -c '"$@"; echo "status $?"' sh \
// RUN:   dspc-sim --machine=mcu-rv32 32.elf %{run} 2>errors \
// RUN:   | FileCheck %s --match-full-lines
// RUN: FileCheck %s --check-prefix=ERRORS --match-full-lines < errors
// RUN: echo typed | sh -c '"$@"; echo "status $?"' sh \
// RUN:   dspc-sim --machine=64.yaml %t/64.elf %{run} 2>errors \
// RUN:   | FileCheck %s --match-full-lines
// RUN: FileCheck %s --check-prefix=FILE --match-full-lines < kept
// RUN: not ls made-by-system

enum {
  Open = 0x01,
  Close,
  WriteC,
  Write0,
  Write,
  Read,
  ReadC,
  IsError,
  IsTty,
  Seek,
  FLen = 0x0c,
  TmpNam,
  Remove,
  Rename,
  Clock,
  Time,
  System,
  Errno,
  GetCmdLine = 0x15,
  HeapInfo,
  ExitExtended = 0x20,
  Elapsed = 0x30,
  TickFreq
};

long host(long operation, const void *parameter);

#define CALL(operation, ...) host(operation, (long[]){__VA_ARGS__})
#define TEXT(literal) (long)literal, sizeof(literal) - 1
#define OPEN(name, mode) CALL(Open, (long)name, mode, sizeof(name) - 1)

static char buffer[256];

static void digits(unsigned long number) {
  if (number >= 10)
    digits(number / 10);
  host(WriteC, &"0123456789"[number % 10]);
}

static void show(const char *label, long number) {
  host(Write0, label);
  host(Write0, number < 0 ? " -" : " ");
  digits(number < 0 ? -number : number);
  host(Write0, "\n");
}

static void console(void) {
  long in = OPEN(":tt", 0), out = OPEN(":tt", 4), errors = OPEN(":tt", 8);
  // ERRORS: to stderr
  CALL(Write, errors, TEXT("to stderr\n"));
  // CHECK: first 116
  show("first", host(ReadC, 0));
  // CHECK-NEXT: yped
  long left = CALL(Read, in, (long)buffer, 100);
  CALL(Write, out, (long)buffer, 100 - left);
  // CHECK-NEXT: left at the end 100
  show("left at the end", CALL(Read, in, (long)buffer, 100));
  // CHECK-NEXT: tty 1
  show("tty", CALL(IsTty, out));

  // CHECK-NEXT: {{32|64}}.elf plain "two words" "" "a\"b\\c" --stats
  // CHECK-NEXT: length 45
  long line[] = {(long)buffer, sizeof buffer};
  host(GetCmdLine, line);
  host(Write0, buffer);
  show("\nlength", line[1]);
  // CHECK-NEXT: no room for the NUL -1
  show("no room for the NUL", host(GetCmdLine, line));

  // CHECK-NEXT: features 5
  // CHECK-NEXT: SHFB 3
  long features = OPEN(":semihosting-features", 0);
  show("features", CALL(FLen, features));
  CALL(Read, features, (long)buffer, 4);
  CALL(Write, out, (long)buffer, 4);
  CALL(Read, features, (long)buffer, 1);
  show("", buffer[0]);
}

static void files(void) {
  long file = OPEN("draft", 6);
  CALL(Write, file, TEXT("one two"));
  // CHECK-NEXT: size 7
  show("size", CALL(FLen, file));
  // CHECK-NEXT: tty 0
  show("tty", CALL(IsTty, file));
  // CHECK-NEXT: unread 7
  // CHECK-NEXT: letter 116
  CALL(Seek, file, 4);
  show("unread", CALL(Read, file, (long)buffer, 10));
  show("letter", buffer[0]);
  // CHECK-NEXT: close 0
  // CHECK-NEXT: close again -1
  show("close", CALL(Close, file));
  show("close again", CALL(Close, file));
  // CHECK-NEXT: unwritten 4
  show("unwritten", CALL(Write, file, TEXT("lost")));

  // FILE: one two three
  CALL(Rename, TEXT("draft"), TEXT("kept"));
  CALL(Write, OPEN("kept", 8), TEXT(" three\n"));

  // CHECK-NEXT: remove 0
  // CHECK-NEXT: is error 1
  // CHECK-NEXT: errno 2
  OPEN("gone", 4);
  show("remove", CALL(Remove, TEXT("gone")));
  show("is error", CALL(IsError, OPEN("gone", 0)));
  show("errno", host(Errno, 0));
  // CHECK-NEXT: bad mode -1
  show("bad mode", OPEN("kept", 12));

  // CHECK-NEXT: /{{.*}}dspc-sim-{{.*}}-07 0
  show(buffer, CALL(TmpNam, (long)buffer, 7, sizeof buffer));
  // CHECK-NEXT: system -1
  show("system", CALL(System, TEXT("touch made-by-system")));
}

// At 1000 Hz, these NOPs take ten seconds.
static void clocks(void) {
  long before = host(Time, 0);
  __asm__ volatile(".rept 10000\nnop\n.endr");
  long seconds = host(Time, 0), hundredths = host(Clock, 0);
  unsigned long long ticks;
  host(Elapsed, &ticks);
  // CHECK-NEXT: seconds {{10|11}}
  show("seconds", seconds - before);
  // CHECK-NEXT: clock is ahead by {{0|1}}
  show("clock is ahead by", hundredths / 100 - seconds);
  // CHECK-NEXT: ticks are ahead by {{0|1}}
  show("ticks are ahead by", (long)ticks / host(TickFreq, 0) - seconds);
}

void run(void) {
  console();
  files();
  clocks();
  // CHECK-NEXT: heap limit 0
  long bounds[] = {1, 1, 1, 1};
  CALL(HeapInfo, (long)bounds);
  show("heap limit", bounds[1]);
  // CHECK-NEXT: status 42
  CALL(ExitExtended, 0x20026, 42);
}
