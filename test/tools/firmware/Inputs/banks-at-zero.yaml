# Two cores whose banks start at address 0.
isa: rv32im
abi: ilp32
cores: 2
external: {base: 0x80000000, size: 1M, wait: 10}
local: {base: 0, stride: 1M, banks: 2, bank-size: 32K, remote-wait: 4}
dma: {setup: 10, bytes-per-cycle: 4, channels: 2}
