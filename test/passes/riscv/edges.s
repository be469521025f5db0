# Results stay in flight along every edge, and their NOPs stand where they run
# least.
# RUN: %pad-plain %s | %check-nops %s

# The NOPs stand in front of the loop's label.
# CHECK-LABEL: into_loop:
# CHECK-COUNT-2: nop # waits for lw a1
# CHECK-NEXT: .Lsum:
into_loop:
  lw a1, 0(a1)
.Lsum:
  add a2, a2, a1
  addi a0, a0, -1
  bnez a0, .Lsum
  ret

# CHECK-LABEL: back_edge:
# CHECK: nop # waits for lw a0
back_edge:
  sw zero, 4(a0)
  lw a0, 0(a0)
  bnez a1, back_edge
  ret

# What only the code after a loop reads is awaited after the loop.
# CHECK-LABEL: out_of_loop:
# CHECK: bnez
# CHECK-COUNT-2: nop # waits for mul
# CHECK-NEXT: mv a0
out_of_loop:
  addi a0, a0, -1
  mul a1, a0, a0
  bnez a0, out_of_loop
  mv a0, a1
  ret

# Only the way with the load pays.
# CHECK-LABEL: join:
# CHECK: lw a1
# CHECK-COUNT-2: nop # waits for lw a1
# CHECK-NEXT: .Ljoin:
join:
  beqz a0, .Ljoin
  lw a1, 0(a0)
.Ljoin:
  addi a0, a1, 1
  ret

# A jump is one instruction of distance.
# CHECK-LABEL: jumps:
# CHECK: nop # waits for lw a1
jumps:
  lw a1, 0(a0)
  j .Ljoin

# The edge that leaves the first loop for the second is colder than both of its
# ends, so its NOPs go out of line.
# CHECK-LABEL: cold_edge:
# CHECK: div a2
# CHECK-NEXT: beqz a0, [[STUB:.Lpad[0-9]+]]
# CHECK: j .Lfirst
# CHECK-NEXT: [[STUB]]:
# CHECK-COUNT-5: nop # waits for div a2
# CHECK-NEXT: j .Lsecond
cold_edge:
.Lfirst:
  div a2, a0, a1
  beqz a0, .Lsecond
  .rept 5
  srli a0, a0, 1
  .endr
  j .Lfirst
.Lsecond:
  add a3, a3, a2
  bltu a3, a4, .Lsecond
  ret

# Every target of an indirect jump finds every result ready.
# CHECK-LABEL: indirect:
# CHECK: mul a1
# CHECK-COUNT-2: nop # waits for mul
# CHECK-NEXT: jr a0
indirect:
  mul a1, a1, a1
  jr a0

# `%pcrel_lo` has to keep naming the `auipc`, while the branch needs the NOPs.
# CHECK-LABEL: anchor:
# CHECK: .Lhigh:
# CHECK-NEXT: nop # waits for lw a0
# CHECK-NEXT: [[HIGH:.Lpad[0-9]+]]:
# CHECK-NEXT: auipc a0
# CHECK-NEXT: addi a0, a0, %pcrel_lo([[HIGH]])
anchor:
  lw a0, 0(a1)
  beqz a2, .Lhigh
  addi a1, a1, 4
  ret
.Lhigh:
  auipc a0, %pcrel_hi(datum)
  addi a0, a0, %pcrel_lo(.Lhigh)
  ret

# A target that is written as a distance gets a label.
# CHECK-LABEL: by_distance:
# CHECK-NEXT: beqz a0, [[END:.Lpad[0-9]+]]
# CHECK-COUNT-2: nop # waits for lw
# CHECK-NEXT: addi
# CHECK-NEXT: [[END]]:
# CHECK-NEXT: ret
by_distance:
  beqz a0, 12
  lw a0, 0(a0)
  addi a0, a0, 1
  ret
