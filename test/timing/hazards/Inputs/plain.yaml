isa: rv32imafdc_zbb
abi: ilp32
pipeline:
  interlocks: false
  latency: {alu: 1, load: 3, mul: 8, div: 12, fp: 4, fp-div: 6}
  taken-branch-penalty: 5
external: {base: 0x80000000, size: 1M}
