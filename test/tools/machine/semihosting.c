// Arguments, the three streams, files and the exit status reach the host.
// RUN: rm -rf %t && mkdir %t && cd %t
// DEFINE: %{machine} =
// DEFINE: %{check} = dspc --machine=%{machine} -O2 %s -o p.elf && \
// DEFINE:   dspc-hazards --machine=%{machine} p.elf && rm -f "my file" && \
// DEFINE:   echo 21 | not dspc-sim --machine=%{machine} p.elf --stats=stats.json \
// DEFINE:     -- "my file" "" 2> errors | FileCheck %s && \
// DEFINE:   cat errors "my file" stats.json | FileCheck %s --check-prefix=FILES
// REDEFINE: %{machine} = exposed-rv32e
// RUN: %{check}
// REDEFINE: %{machine} = exposed-rv64
// RUN: %{check}

// CHECK: 3 [p.elf] [my file] []
// CHECK-NEXT: read back: twice is 42
// CHECK-NEXT: missing: 1
// CHECK-NEXT: time passes: 1
// FILES: to stderr
// FILES-NEXT: twice is 42
// FILES: "exit_status": 9

#include <errno.h>
#include <stdio.h>
#include <time.h>

int main(int argc, char **argv) {
  clock_t start = clock();
  printf("%d [%s] [%s] [%s]\n", argc, argv[0], argv[1], argv[2]);
  int number = 0;
  scanf("%d", &number);

  FILE *file = fopen(argv[1], "w");
  fprintf(file, "twice is %d\n", 2 * number);
  fclose(file);
  char line[32];
  file = fopen(argv[1], "r");
  printf("read back: %s", fgets(line, sizeof line, file));
  printf("missing: %d\n", !fopen("missing", "r") && errno == ENOENT);
  printf("time passes: %d\n", clock() > start);
  fputs("to stderr\n", stderr);
  return 9;
}
