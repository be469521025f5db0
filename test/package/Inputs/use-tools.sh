# usage: use-tools.sh PREFIX
# Gives each installed tool its main job, in a folder with the project's files.
set -e
bin=$1/bin

"$bin/dspc" -O3 -Rpass=dspc filter.c main.c -o host 2>&1
./host

"$bin/dspc" -O3 --emit=specialized filter.c
"$bin/dspc-opt" filter.mlir --dspc-to-affine

printf '%s\n// -----\n' '{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"capabilities":{}}}' \
  '{"jsonrpc":"2.0","id":1,"method":"shutdown"}' '{"jsonrpc":"2.0","method":"exit"}' |
  "$bin/dspc-lsp-server" -lit-test 2>/dev/null

"$bin/dspc" -O3 --machine=quad-dsp -Rpass=dspc filter.c main.c -o quad.elf 2>&1
"$bin/dspc-sim" --machine="$1/share/dspc/machines/quad-dsp.yaml" quad.elf

"$bin/dspc" -O2 --machine=core.yaml filter.c main.c -o core.elf
"$bin/dspc-hazards" --machine=core.yaml core.elf
"$bin/dspc-wcet" --machine=core.yaml core.elf --entry=filter --json=-
