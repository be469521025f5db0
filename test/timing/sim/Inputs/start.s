# Start-up code for a C program without a library.
.globl _start, host
_start:
  li sp, 0x80080000
  j run

host:
  slli x0, x0, 0x1f
  ebreak
  srai x0, x0, 7
  ret
