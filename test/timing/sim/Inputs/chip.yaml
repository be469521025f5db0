isa: rv32ima
abi: ilp32
cores: 3
external: {base: 0x80000000, size: 1M, wait: 10}
local: {base: 0x90000000, stride: 1M, banks: 2, bank-size: 4K, remote-wait: 6}
dma: {setup: 5, bytes-per-cycle: 8, channels: 2}
