isa: rv32imc_zicsr
abi: ilp32
pipeline:
  interlocks: false
  latency: {alu: 3, load: 4, mul: 12}
  branch-operand-delay: 1
  branch-delay-slots: 2
external: {base: 0x80000000, size: 1M}
