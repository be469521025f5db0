# No interlocks, and no latency for div or floating point.
isa: rv32imf
abi: ilp32f
pipeline:
  interlocks: false
  latency: {alu: 1, load: 3, mul: 3}
external: {base: 0x80000000, size: 4M}
