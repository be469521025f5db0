// RUN: dspc-opt %s -dspc-schedule=force -split-input-file -verify-diagnostics \
// RUN:   | FileCheck %s --implicit-check-not=spec.version

// A symbol that is defined inside a loop is outside the model.
// CHECK-LABEL: func @inner_symbol
!row = memref<?xf32, strided<[1]>>
func.func @inner_symbol(%p: !llvm.ptr, %n: index, %x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  // expected-remark @below {{not all of its loops and accesses are affine}}
  spec.version {
    %a = spec.view %p[%c0] to [%n] by [%c1] align 4 : !row
    affine.for %i = 0 to %n {
      %last = arith.subi %n, %c1 : index
      affine.store %x, %a[symbol(%last)] : !row
    }
  } original {
  }
  return
}

// -----

// A bound that divides by a symbol is outside the model.
// CHECK-LABEL: func @divided_bound
!row = memref<?xf32, strided<[1]>>
func.func @divided_bound(%p: !llvm.ptr, %n: index, %x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  // expected-remark @below {{not all of its loops and accesses are affine}}
  spec.version {
    %a = spec.view %p[%c0] to [%n] by [%c1] align 4 : !row
    affine.for %i = 0 to affine_map<()[n] -> (40 floordiv n)>()[%n] {
      affine.store %x, %a[%i] : !row
    }
  } original {
  }
  return
}

// -----

// A nest inside a loop that is not affine is outside the model.
// CHECK-LABEL: func @under_plain_loop
!row = memref<?xf32, strided<[1]>>
func.func @under_plain_loop(%p: !llvm.ptr, %n: index, %x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  // expected-remark @below {{not all of its loops and accesses are affine}}
  spec.version {
    %a = spec.view %p[%c0] to [%n] by [%c1] align 4 : !row
    scf.for %t = %c0 to %n step %c1 {
      affine.for %i = 0 to %n {
        affine.store %x, %a[%i] : !row
      }
    }
  } original {
  }
  return
}
