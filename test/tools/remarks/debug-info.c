// A transformed nest has valid debug info, and its code keeps its lines.
// DEFINE: %{compile} = dspc -O3 -march=x86-64-v3 %s
// RUN: %{compile} -g -c -o %t.o
// RUN: llvm-dwarfdump --verify %t.o
// RUN: llvm-objdump -d -l --disassemble-symbols=multiply.nest.fast %t.o | FileCheck %s
// CHECK: <multiply.nest.fast>:

// A debugger has a name for the specialized function, and the parent still has
// its variables.
// RUN: llvm-dwarfdump --debug-info %t.o | FileCheck %s --check-prefix=NAMES
// NAMES-DAG: DW_AT_name ("multiply.nest.fast")
// NAMES-DAG: DW_AT_name ("sum")

// The code is the same without -g.
// RUN: %{compile} -c -o %t.plain.o
// RUN: llvm-objcopy -O binary --only-section=.text %t.o %t.text
// RUN: llvm-objcopy -O binary --only-section=.text %t.plain.o %t.plain.text
// RUN: cmp %t.text %t.plain.text

static float add_product(float sum, float x, float y) {
  // CHECK-DAG: debug-info.c:[[@LINE+1]]{{$}}
  return sum + x * y;
}

void multiply(int n, float c[n][n], float a[n][n], float b[n][n]) {
  // CHECK-DAG: debug-info.c:[[@LINE+1]]{{$}}
  for (int i = 0; i < n; i++)
    // CHECK-DAG: debug-info.c:[[@LINE+1]]{{$}}
    for (int j = 0; j < n; j++) {
      float sum = 0;
      // CHECK-DAG: debug-info.c:[[@LINE+1]]{{$}}
      for (int k = 0; k < n; k++)
        // CHECK-DAG: debug-info.c:[[@LINE+1]]{{$}}
        sum = add_product(sum, a[i][k], b[k][j]);
      // CHECK-DAG: debug-info.c:[[@LINE+1]]{{$}}
      c[i][j] = sum;
    }
}
