// RUN: dspc-opt %s -dspc-raise-arithmetic | FileCheck %s

// Overflow flags, signedness and predicates carry over; nothing is folded.
// CHECK-LABEL: func @integers
//  CHECK-NEXT:   arith.constant 0 : i32
//  CHECK-NEXT:   arith.addi %{{.+}}, %c0_i32 overflow<nsw> : i32
//  CHECK-NEXT:   arith.muli %{{[^ ]+}}, %{{[^ ]+}} : i32
//  CHECK-NEXT:   arith.shli {{.+}} overflow<nsw, nuw> : i32
//  CHECK-NEXT:   arith.divsi
//  CHECK-NEXT:   arith.shrui
//  CHECK-NEXT:   arith.minui
//  CHECK-NEXT:   arith.extsi {{.+}} : i32 to i64
//  CHECK-NEXT:   arith.cmpi ule
llvm.func @integers(%x: i32, %y: i32) -> i1 attributes {spec.nest} {
  %zero = llvm.mlir.constant(0 : i32) : i32
  %sum = llvm.add %x, %zero overflow<nsw> : i32
  %product = llvm.mul %sum, %y : i32
  %shifted = llvm.shl %product, %y overflow<nsw, nuw> : i32
  %quotient = llvm.sdiv %shifted, %y : i32
  %high = llvm.lshr %quotient, %y : i32
  %least = llvm.intr.umin(%high, %x) : (i32, i32) -> i32
  %wide = llvm.sext %least : i32 to i64
  %below = llvm.icmp "ule" %least, %y : i32
  llvm.return %below : i1
}

// Each op keeps the fast-math flags that it had, and gains none.
// CHECK-LABEL: func @floats
//  CHECK-NEXT:   arith.mulf %{{[^ ]+}}, %{{[^ ]+}} : f32
//  CHECK-NEXT:   arith.addf {{.+}} fastmath<nnan,contract> : f32
//  CHECK-NEXT:   arith.divf {{.+}} fastmath<fast> : f32
//  CHECK-NEXT:   arith.cmpf true
//  CHECK-NEXT:   arith.cmpf ugt
llvm.func @floats(%x: f32, %y: f32) -> i1 attributes {spec.nest} {
  %product = llvm.fmul %x, %y : f32
  %sum = llvm.fadd %product, %y {fastmathFlags = #llvm.fastmath<nnan, contract>} : f32
  %ratio = llvm.fdiv %sum, %x {fastmathFlags = #llvm.fastmath<fast>} : f32
  %always = llvm.fcmp "_true" %ratio, %y : f32
  %above = llvm.fcmp "ugt" %ratio, %y : f32
  llvm.return %above : i1
}

// Neither fmuladd nor a comparison of pointers has a form in arith.
// CHECK-LABEL: func @no_counterpart
//  CHECK-NEXT:   llvm.intr.fmuladd
//  CHECK-NEXT:   llvm.icmp "eq" {{.+}} : !llvm.ptr
llvm.func @no_counterpart(%x: f32, %p: !llvm.ptr, %q: !llvm.ptr) -> i1 attributes {spec.nest} {
  %y = llvm.intr.fmuladd(%x, %x, %x) : (f32, f32, f32) -> f32
  %same = llvm.icmp "eq" %p, %q : !llvm.ptr
  llvm.return %same : i1
}

// Any other function stays in the llvm dialect.
// CHECK-LABEL: func @not_a_nest
//  CHECK-NEXT:   llvm.add
llvm.func @not_a_nest(%x: i32) -> i32 {
  %twice = llvm.add %x, %x : i32
  llvm.return %twice : i32
}
