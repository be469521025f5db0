// A file that the optimizer leaves alone compiles to clang's bytes: the
// locations that dspc adds for its own use leave no trace.

// DEFINE: %{flags} =
// DEFINE: %{compare} = dspc %{flags} %s -o %t.out && mv %t.out %t.dspc && \
// DEFINE:   %clang %{flags} %s -o %t.out && cmp %t.out %t.dspc

// REDEFINE: %{flags} = -O0 -c
// RUN: %{compare}
// REDEFINE: %{flags} = -Os -c
// RUN: %{compare}
// REDEFINE: %{flags} = -O2 -c
// RUN: %{compare}
// REDEFINE: %{flags} = -O2 -S -emit-llvm
// RUN: %{compare}
// REDEFINE: %{flags} = -O2 -S -emit-llvm -Xclang -disable-llvm-passes
// RUN: %{compare}
// REDEFINE: %{flags} = -O3 -march=native -fPIC -std=gnu99 -S
// RUN: %{compare}
// REDEFINE: %{flags} = -O2 -g -grecord-command-line -c
// RUN: %{compare}
// REDEFINE: %{flags} = -O2 -Rpass=nothing -S -emit-llvm
// RUN: %{compare}
// REDEFINE: %{flags} = -O2 -fsanitize=address,undefined -c
// RUN: %{compare}
// REDEFINE: %{flags} = -O2 --coverage -c
// RUN: %{compare}
// REDEFINE: %{flags} = -O1 -flto=thin -c
// RUN: %{compare}
// REDEFINE: %{flags} = -O2 -save-temps=obj -c
// RUN: %{compare}
// REDEFINE: %{flags} = -O2 --target=riscv32-unknown-elf -c
// RUN: %{compare}
// REDEFINE: %{flags} = -O2 --target=x86_64-windows-msvc -S -emit-llvm
// RUN: %{compare}
// REDEFINE: %{flags} = -O2 -fembed-bitcode -c
// RUN: %{compare}
// REDEFINE: %{flags} = -E
// RUN: %{compare}

// Debug info that comes with an IR input stays, even without -g.
// RUN: %clang -O2 -g -Xclang -disable-llvm-passes -c -emit-llvm %s -o %t.bc
// RUN: dspc -O2 -c %t.bc -o %t.dspc && %clang -O2 -c %t.bc -o %t.out
// RUN: cmp %t.out %t.dspc

struct Node {
  struct Node *next;
  const char *name;
};

int visit(const char *name);

static int isLast(const struct Node *node) { return !node->next; }

// Two hints nest one set of loop properties inside another.
void visitOften(int times) {
#pragma clang loop unroll_count(2) pipeline(disable) vectorize(disable)
  while (times--)
    visit("again");
}

int visitAll(const struct Node *node) {
  while (1) {
    if (visit(node->name))
      return visit("stopped");
    if (isLast(node))
      return 0;
    node = node->next;
  }
}
