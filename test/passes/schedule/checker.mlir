// The new loops are proved right from the IR alone. With a fault planted in
// them the proof fails, and the original loops stay.
// RUN: dspc-opt %s -dspc-schedule=force 2>&1 | FileCheck %s --check-prefix=RIGHT --implicit-check-not=proved
// RUN: dspc-opt %s -dspc-schedule='force plant-fault=bound' 2>&1 | FileCheck %s --check-prefixes=BOUND,KEPT
// RUN: dspc-opt %s -dspc-schedule='force plant-fault=order' 2>&1 | FileCheck %s --check-prefixes=ORDER,KEPT
// RUN: dspc-opt %s -dspc-schedule='force plant-fault=threads' 2>&1 | FileCheck %s --check-prefixes=THREADS,KEPT

// RIGHT:   spec.version
// BOUND:   could not be proved right: an iteration does not run exactly once
// ORDER:   could not be proved right: two accesses to one element have changed places
// THREADS: could not be proved right: two threads may touch one element
// KEPT:     func @clear_and_sum
// KEPT-NOT: spec.version
// KEPT:     call @original

!row = memref<?xf32, strided<[1]>>
!grid = memref<?x?xf32, strided<[?, 1]>>
func.func @clear_and_sum(%p: !llvm.ptr, %q: !llvm.ptr, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  spec.version {
    %a = spec.view %p[%c0, %c0] to [%n, %n] by [%n, %c1] align 4 : !grid
    %sums = spec.view %q[%c0] to [%n] by [%c1] align 4 : !row
    %zero = arith.constant 0.0 : f32
    affine.for %j = 0 to %n {
      affine.store %zero, %sums[%j] : !row
      affine.for %i = 0 to %n {
        %sum = affine.load %sums[%j] : !row
        %x = affine.load %a[%i, %j] : !grid
        %next = arith.addf %sum, %x : f32
        affine.store %next, %sums[%j] : !row
      }
    }
  } original {
    func.call @original() : () -> ()
  }
  return
}
func.func private @original()
