isa: rv32im_zicsr
abi: ilp32
pipeline:
  interlocks: false
  latency: {alu: 1, load: 5, mul: 6, div: 16}
  branch-delay-slots: 2
external: {base: 0x80000000, size: 4M}
