.macro nops count
  .rept \count
    nop
  .endr
.endm

# NOPs that are all needed.
.macro pad count
  nops \count-SHORT
.endm

.macro function name
  .globl \name
  .type \name, @function
\name:
.endm

.macro end name
  .size \name, . - \name
.endm
