isa: rv32imf
abi: ilp32f
pipeline:
  interlocks: false
  latency: {load: 2, fp: 3}
external: {base: 0x80000000, size: 1M}
