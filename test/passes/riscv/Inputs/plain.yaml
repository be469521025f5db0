isa: rv32imafd
abi: ilp32d
pipeline:
  interlocks: false
  latency: {alu: 1, load: 3, mul: 4, div: 8, fp: 5, fp-div: 10}
  taken-branch-penalty: 2
external: {base: 0x80000000, size: 1M}
