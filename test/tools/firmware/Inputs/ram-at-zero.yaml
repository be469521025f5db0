# A soft core whose data memory starts at address 0.
isa: rv32im
abi: ilp32
pipeline:
  interlocks: false
  latency: {load: 2, mul: 3, div: 33}
rom: {base: 0x20000000, size: 128K}
external: {base: 0x0, size: 64K}
