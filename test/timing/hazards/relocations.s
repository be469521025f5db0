# A number that equals the address of a function counts as a pointer to it,
# unless relocations show that it is none. Those of debug info, of unwind tables
# and of an address just before some data take no address.
# DEFINE: %{link} = %safe -g %s -o %t -Wl,-Ttext=0x80001000,-Tdata=0x80002000
# RUN: %{link} && not %check-plain %t | FileCheck %s
# RUN: %{link} -Wl,--emit-relocs && %check-plain %t

# CHECK:      a0 is read too early
# CHECK-NEXT:   _start
# CHECK-NEXT:   lookalike
# CHECK-NEXT: 1 finding in

.include "macros.inc"

function lookalike
  .cfi_startproc
  addi a0, a0, 1
  ret
  .cfi_endproc
end lookalike

function _start
  call lookalike
  lw a0, 0(sp)
  jr a1
end _start

.data
table: .word 0x80001000, table - 0x1000
