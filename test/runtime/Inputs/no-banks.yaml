# Three cores that have only external memory.
isa: rv32imf
abi: ilp32f
cores: 3
external: {base: 0x80000000, size: 1M, wait: 2}
