isa: rv32imac_zicsr
abi: ilp32
pipeline:
  interlocks: false
  latency: {alu: 1, load: 3, mul: 4, div: 8}
  branch-operand-delay: 2
external: {base: 0x80000000, size: 1M}
