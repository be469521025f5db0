// The routines that the compiler calls are bounded, wherever the pointers lead,
// also on a core that cannot multiply.
// RUN: sed 's/rv32imf/rv32i/; s/ilp32f/ilp32/' %S/../../../machines/mcu-rv32.yaml > %t.yaml
// DEFINE: %{all} = --entry=copies,moves,fills,compares,divides,floats
// RUN: %within 4 mcu-rv32 %s %{all}
// RUN: %within 4 exposed-rv32e %s %{all}
// RUN: %within 4 exposed-rv64 %s %{all}
// RUN: %within 6 quad-dsp %s %{all}
// RUN: %within 8 %t.yaml %s %{all}

#include <string.h>

#define APART __attribute__((noinline))
char buffer[600], *to, *from;
unsigned char size;
volatile long long whole = 0x7123456789abcdef, divisor = 0x12345;
volatile double real = 1e-310, other = 3.7;
volatile float single = 1.5f;

APART void copies(void) { memcpy(to, from, size); }
APART void moves(void) { memmove(to, from, size); }
APART void fills(void) { memset(to, 0, size); }
APART void compares(void) { size = memcmp(to, from, size); }
APART void divides(void) {
  whole = whole / divisor + (unsigned long long)whole % divisor * whole;
}
APART void floats(void) {
  other = real / other + other * single - (double)whole + (int)other;
}

int main(void) {
  for (int run = 0; run < 16; run++) {
    to = buffer + 300 + run / 4;
    from = buffer + run % 4;
    size = 255;
    copies();
    moves();
    fills();
    compares();
    divides();
    floats();
  }
}
