# Two wide cores with banks and without DMA, that run from ROM.
isa: rv64imafd
abi: lp64d
cores: 2
rom: {base: 0x80000000, size: 1M}
external: {base: 0x81000000, size: 1M, wait: 2}
local: {base: 0x90000000, stride: 1M, banks: 2, bank-size: 16K, remote-wait: 3}
