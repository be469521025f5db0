isa: rv32imf
abi: ilp32f
pipeline:
  interlocks: false
  latency: {load: 2, mul: 2, div: 8, fp: 3, fp-div: 12}
external: {base: 0x80000000, size: 1M}
