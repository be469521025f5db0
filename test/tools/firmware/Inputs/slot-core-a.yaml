# A core with long latencies, a delay slot and the A extension.
isa: rv32ima
abi: ilp32
pipeline:
  interlocks: false
  latency: {alu: 2, load: 3, mul: 4, div: 34}
  branch-delay-slots: 1
rom: {base: 0x80000000, size: 128K}
external: {base: 0x80100000, size: 64K}
