// RUN: dspc-opt %s -dspc-lower-threads | FileCheck %s

// The loop becomes a function over a range. Where it stood, its work decides
// between the runtime and a direct call.
// CHECK-LABEL: func @shared(
//   CHECK-NOT:   arith.{{mulf|addf|uitofp}}
//       CHECK:   %[[ENOUGH:.+]] = arith.cmpi uge
//       CHECK:   scf.if
//       CHECK:     constant @shared.thread
//       CHECK:     llvm.call @__kmpc_fork_call
//       CHECK:   } else {
//       CHECK:     call @shared.loop
// CHECK-LABEL: func private @shared.thread
//       CHECK:   llvm.call @__kmpc_dispatch_init_8
//       CHECK:   scf.while
//       CHECK:     llvm.call @__kmpc_dispatch_next_8
//       CHECK:     call @shared.loop

// Each thread has its own of a buffer that lives inside the loop.
// CHECK-LABEL: func private @shared.loop
//       CHECK:   llvm.alloca
//       CHECK:   scf.for
//   CHECK-NOT:   spec.threads
func.func @shared(%p: !llvm.ptr, %n: index) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %one = arith.constant 1 : i64
  %buffer = llvm.alloca %one x i64 : (i64) -> !llvm.ptr
  scf.for %i = %c0 to %n step %c4 {
    llvm.intr.lifetime.start %buffer : !llvm.ptr
    %at = arith.index_cast %i : index to i64
    %element = llvm.getelementptr %p[%at] : (!llvm.ptr, i64) -> !llvm.ptr, i64
    llvm.store %at, %element : i64, !llvm.ptr
    llvm.intr.lifetime.end %buffer : !llvm.ptr
  } {spec.threads}
  return
}

// CHECK-LABEL: func @unmarked(
//   CHECK-NOT:   call
//       CHECK:   scf.for
func.func @unmarked(%p: !llvm.ptr, %n: index) {
  %c1 = arith.constant 1 : index
  scf.for %i = %c1 to %n step %c1 {
    llvm.store %p, %p : !llvm.ptr, !llvm.ptr
  }
  return
}
