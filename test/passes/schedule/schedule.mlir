// The named counters give the remarks, and the printed loops, their names.
// RUN: dspc-opt %s -dspc-schedule --mlir-use-nameloc-as-prefix 2> %t | FileCheck %s
// RUN: FileCheck %s --check-prefix=REMARK < %t

// Under force, no size is tested and no version given back.
// RUN: dspc-opt %s -dspc-schedule=force \
// RUN:   | FileCheck %s --check-prefix=FORCE --implicit-check-not='require profit'

// Out of budget, every version gives way to its original.
// RUN: dspc-opt %s -dspc-schedule=budget=1 2>&1 \
// RUN:   | FileCheck %s --check-prefix=BUDGET --implicit-check-not=affine.for
// BUDGET: remark: loop left to clang: its analysis needs more than the budget
// BUDGET: func @interchange

#avx2 = #spec.target<vector_bits = 256, registers = 16, l1 = 32768,
                     l2 = 262144, masked_bits = 32, fma = true>
!row = memref<?xf32, strided<[1]>>
!grid = memref<?x?xf32, strided<[?, 1]>>

module attributes {spec.target = #avx2} {

// The inner loop comes to run along the rows. A size test opens the guard.
// CHECK-LABEL: func @interchange
//       CHECK:   %[[WORK:.+]] = arith.muli %arg1, %arg1
//       CHECK:   %[[ENOUGH:.+]] = arith.cmpi sge, %[[WORK]], %c{{[0-9]+}}
//  CHECK-NEXT:   spec.require profit %[[ENOUGH]], "there is enough work"
//       CHECK:   spec.view
//       CHECK:   affine.for %i =
//  CHECK-NEXT:     affine.for %j =
//      REMARK: remark: interchanged loop 'i' with loop 'j'
func.func @interchange(%p: !llvm.ptr, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  spec.version {
    %a = spec.view %p[%c0, %c0] to [%n, %n] by [%n, %c1] align 4 : !grid
    affine.for %j loc("j") = 0 to %n {
      affine.for %i loc("i") = 0 to %n {
        %x = affine.load %a[%i, %j] : !grid
        %y = arith.negf %x : f32
        affine.store %y, %a[%i, %j] : !grid
      }
    }
  } original {
  }
  return
}

// The same walk down the columns, but each element needs the one above it, and
// its mirror image in the column before.
// CHECK-LABEL: func @interchange_is_illegal
//   CHECK-NOT:   spec.version
//      REMARK: remark: loop left to clang: loop '{{[ij]}}' must keep its order
func.func @interchange_is_illegal(%p: !llvm.ptr, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  spec.version {
    %a = spec.view %p[%c0, %c0] to [%n, %n] by [%n, %c1] align 4 : !grid
    affine.for %j loc("j") = 1 to %n {
      affine.for %i loc("i") = 1 to %n {
        %x = affine.load %a[symbol(%n) - %i, %j - 1] : !grid
        %above = affine.load %a[%i - 1, %j] : !grid
        %y = arith.addf %x, %above : f32
        affine.store %y, %a[%i, %j] : !grid
      }
    }
  } original {
  }
  return
}

// Apart from the statement that starts each column, the sums can go by rows.
// CHECK-LABEL: func @distribution
//       CHECK:   affine.for %j =
//  CHECK-NEXT:     affine.store %cst
//  CHECK-NEXT:   }
//       CHECK:   affine.for %i =
//       CHECK:     affine.for %j{{[_0-9]*}} =
//      REMARK: remark: distributed loop 'j' over its statements
func.func @distribution(%p: !llvm.ptr, %q: !llvm.ptr, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  spec.version {
    %a = spec.view %p[%c0, %c0] to [%n, %n] by [%n, %c1] align 4 : !grid
    %sums = spec.view %q[%c0] to [%n] by [%c1] align 4 : !row
    %zero = arith.constant 0.0 : f32
    affine.for %j loc("j") = 0 to %n {
      affine.store %zero, %sums[%j] : !row
      affine.for %i loc("i") = 0 to %n {
        %sum = affine.load %sums[%j] : !row
        %x = affine.load %a[%i, %j] : !grid
        %next = arith.addf %sum, %x : f32
        affine.store %next, %sums[%j] : !row
      }
    }
  } original {
  }
  return
}

// Two sweeps over the same matrices become one.
// CHECK-LABEL: func @fusion
//       CHECK:   arith.negf
//   CHECK-NOT:   affine.for
//       CHECK:   arith.mulf
//      REMARK: remark: fused loop 'k' with an earlier loop
//      REMARK: remark: fused loop 'l' with an earlier loop
func.func @fusion(%p: !llvm.ptr, %q: !llvm.ptr, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  spec.version {
    %a = spec.view %p[%c0, %c0] to [%n, %n] by [%n, %c1] align 4 : !grid
    %b = spec.view %q[%c0, %c0] to [%n, %n] by [%n, %c1] align 4 : !grid
    affine.for %i loc("i") = 0 to %n {
      affine.for %j loc("j") = 0 to %n {
        %x = affine.load %a[%i, %j] : !grid
        %y = arith.negf %x : f32
        affine.store %y, %b[%i, %j] : !grid
      }
    }
    affine.for %k loc("k") = 0 to %n {
      affine.for %l loc("l") = 0 to %n {
        %x = affine.load %b[%k, %l] : !grid
        %y = arith.mulf %x, %x : f32
        affine.store %y, %a[%k, %l] : !grid
      }
    }
  } original {
  }
  return
}

// The second sweep starts with the row that the first writes last.
// CHECK-LABEL: func @fusion_is_illegal
//   CHECK-NOT:   spec.version
//      REMARK: remark: loop left to clang
func.func @fusion_is_illegal(%p: !llvm.ptr, %q: !llvm.ptr, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  spec.version {
    %a = spec.view %p[%c0, %c0] to [%n, %n] by [%n, %c1] align 4 : !grid
    %b = spec.view %q[%c0, %c0] to [%n, %n] by [%n, %c1] align 4 : !grid
    affine.for %i loc("i") = 0 to %n {
      affine.for %j loc("j") = 0 to %n {
        %x = affine.load %a[%i, %j] : !grid
        %y = arith.negf %x : f32
        affine.store %y, %b[%i, %j] : !grid
      }
    }
    affine.for %k loc("k") = 0 to %n {
      affine.for %l loc("l") = 0 to %n {
        %x = affine.load %b[symbol(%n) - 1 - %k, %l] : !grid
        %y = arith.mulf %x, %x : f32
        affine.store %y, %a[%k, %l] : !grid
      }
    }
  } original {
  }
  return
}

// A product gets tiles, and requests for the passes that follow.
// CHECK-LABEL: func @tiling
//       CHECK:   affine.for %k = 0 to %arg3 step {{[0-9]+}} {
//       CHECK:     affine.for %k_{{[0-9]+}} = #{{.+}}(%k) to min
//       CHECK:   } {spec.lanes = {{[0-9]+}} : i64}
//  CHECK-NEXT:   } {spec.jam = {{[0-9]+}} : i64}
//  CHECK-NEXT:   } {spec.pack}
//      REMARK: remark: tiled loop 'k' by {{[0-9]+}}
func.func @tiling(%p: !llvm.ptr, %q: !llvm.ptr, %r: !llvm.ptr, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  spec.version {
    %a = spec.view %p[%c0, %c0] to [%n, %n] by [%n, %c1] align 4 : !grid
    %b = spec.view %q[%c0, %c0] to [%n, %n] by [%n, %c1] align 4 : !grid
    %c = spec.view %r[%c0, %c0] to [%n, %n] by [%n, %c1] align 4 : !grid
    affine.for %i loc("i") = 0 to %n {
      affine.for %j loc("j") = 0 to %n {
        affine.for %k loc("k") = 0 to %n {
          %x = affine.load %a[%i, %k] : !grid
          %y = affine.load %b[%k, %j] : !grid
          %sum = affine.load %c[%i, %j] : !grid
          %next = llvm.intr.fmuladd(%x, %y, %sum) : (f32, f32, f32) -> f32
          affine.store %next, %c[%i, %j] : !grid
        }
      }
    }
  } original {
  }
  return
}

// Skewed tiles take several time steps on rows that stay in the cache.
// CHECK-LABEL: func @skewing
//       CHECK:   affine.for %t = 0 to %arg2 step {{[0-9]+}} {
//  CHECK-NEXT:     affine.for %i = #{{.+}}(%t) to {{.+}} step {{[0-9]+}} {
//       CHECK:       affine.for %t_{{[0-9]+}} = max #{{.+}}(%t, %i)
//      REMARK: remark: skewed and tiled loop 'i' by {{[0-9]+}}
func.func @skewing(%p: !llvm.ptr, %q: !llvm.ptr, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  spec.version {
    %a = spec.view %p[%c0, %c0] to [%n, %n] by [%n, %c1] align 4 : !grid
    %b = spec.view %q[%c0, %c0] to [%n, %n] by [%n, %c1] align 4 : !grid
    affine.for %t loc("t") = 0 to %n {
      affine.for %i loc("i") = 1 to %n {
        affine.for %j loc("j") = 0 to %n {
          %above = affine.load %a[%i - 1, %j] : !grid
          %below = affine.load %a[%i + 1, %j] : !grid
          %sum = arith.addf %above, %below : f32
          affine.store %sum, %b[%i, %j] : !grid
        }
      }
      affine.for %k loc("k") = 1 to %n {
        affine.for %l loc("l") = 0 to %n {
          %above = affine.load %b[%k - 1, %l] : !grid
          %below = affine.load %b[%k + 1, %l] : !grid
          %sum = arith.addf %above, %below : f32
          affine.store %sum, %a[%k, %l] : !grid
        }
      }
    }
  } original {
  }
  return
}

// With 16 elements, no order would pay for the guard.
// CHECK-LABEL: func @too_small
//   CHECK-NOT:   spec.version
//      REMARK: remark: loop left to clang
// FORCE-LABEL: func @too_small
//       FORCE:   affine.for
func.func @too_small(%p: !llvm.ptr, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  spec.version {
    %a = spec.view %p[%c0, %c0] to [%n, %n] by [%n, %c1] align 4 : !grid
    affine.for %j loc("j") = 0 to 4 {
      affine.for %i loc("i") = 0 to 4 {
        %x = affine.load %a[%i, %j] : !grid
        %y = arith.negf %x : f32
        affine.store %y, %a[%i, %j] : !grid
      }
    }
  } original {
  }
  return
}

}
