# quad-dsp with the A extension.
isa: rv32imaf
abi: ilp32f
cores: 4
pipeline:
  latency: {alu: 1, load: 2, mul: 3, div: 18, fp: 4, fp-div: 20}
  taken-branch-penalty: 2
external: {base: 0x80000000, size: 128M, wait: 10}
local: {base: 0x90000000, stride: 1M, banks: 3, bank-size: 256K, remote-wait: 8}
dma: {setup: 30, bytes-per-cycle: 2.67, channels: 4}
