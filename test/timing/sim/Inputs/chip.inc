# Macros for test programs on several cores.

.include "host.inc"

.equ SOURCE, -128
.equ TARGET, -120
.equ ROWS, -112
.equ SOURCE_PITCH, -104
.equ TARGET_PITCH, -96
.equ START, -88
.equ START_2D, -80
.equ STARTED, -72
.equ DONE, -64
.equ WAKE, -56

# An entry point. While no instruction takes more than a cycle, each core
# reaches its label in cycle 10, with s0 pointing to external memory, s1 and s2
# to the two banks of core 0, and s3 to the first of core 1. By default, core 0
# goes on below and the others sleep.
.macro case name, second=park, third=park
  .globl \name
  .type \name, @function
\name:
  lui s0, 0x80010
  lui s1, 0x90000
  lui s2, 0x90001
  lui s3, 0x90100
  csrr t0, mhartid
  slli t0, t0, 2
  auipc t1, 0
  add t1, t1, t0
  jr 12(t1)
  j .Lfirst\@
  j \second
  j \third
.Lfirst\@:
.endm

# Four instructions, of which the last starts the transfer.
.macro copy target, source, bytes, start=START
  sw \source, SOURCE(zero)
  sw \target, TARGET(zero)
  li t0, \bytes
  sw t0, \start(zero)
.endm

# Polls every second cycle, from the second on.
.macro await transfer
  li t1, \transfer
.Lpoll\@:
  lw t0, DONE(zero)
  bltu t0, t1, .Lpoll\@
.endm

# Two instructions.
.macro wake core
  li t0, \core
  sw t0, WAKE(zero)
.endm

# Stops the run with an error unless the register holds the value.
.macro expect register, value
  li t1, \value
  beq \register, t1, .Lfine\@
  unimp
.Lfine\@:
.endm

park:
  wfi
  j park
