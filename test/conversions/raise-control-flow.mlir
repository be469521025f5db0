// RUN: dspc-opt %s -dspc-raise-control-flow | FileCheck %s

// The counter becomes the loop's own; another header argument is carried.
// CHECK-LABEL: func @counted_loop
//  CHECK-SAME:     (%[[N:.+]]: i64, %[[X:.+]]: f32, %[[OUT:.+]]: !llvm.ptr)
//       CHECK:   %[[POWER:.+]] = scf.for unsigned %{{.+}} to %[[N]] step %c1_i64 iter_args(%[[SO_FAR:.+]] = %[[X]])
//       CHECK:     %[[NEXT:.+]] = llvm.fmul %[[SO_FAR]], %[[X]]
//       CHECK:     scf.yield %[[NEXT]]
//       CHECK:   llvm.store %[[POWER]], %[[OUT]]
llvm.func @counted_loop(%n: i64, %x: f32, %out: !llvm.ptr) -> i1 attributes {spec.nest} {
  %zero = llvm.mlir.constant(0 : i64) : i64
  %one = llvm.mlir.constant(1 : i64) : i64
  %true = llvm.mlir.constant(true) : i1
  llvm.br ^header(%x, %zero : f32, i64)
^header(%power: f32, %i: i64):
  %more = llvm.icmp "ult" %i, %n : i64
  llvm.cond_br %more, ^body, ^exit
^body:
  %product = llvm.fmul %power, %x : f32
  %next = llvm.add %i, %one : i64
  llvm.br ^header(%product, %next : f32, i64)
^exit:
  llvm.store %power, %out : f32, !llvm.ptr
  llvm.return %true : i1
}

// Loops nest, branches become scf.if, and a finished counter is its bound.
// CHECK-LABEL: func @triangle_with_branch
//  CHECK-SAME:     (%[[N:.+]]: i64, %[[FLAG:.+]]: i1, %[[OUT:.+]]: !llvm.ptr)
//       CHECK:   scf.for unsigned %[[I:.+]] = %{{.+}} to %[[N]]
//       CHECK:     scf.for unsigned %[[J:.+]] = %{{.+}} to %[[I]]
//       CHECK:       scf.if %[[FLAG]] {
//  CHECK-NEXT:         llvm.store %[[J]], %[[OUT]]
//       CHECK:   llvm.store %[[N]], %[[OUT]]
llvm.func @triangle_with_branch(%n: i64, %flag: i1, %out: !llvm.ptr) -> i1 attributes {spec.nest} {
  %zero = llvm.mlir.constant(0 : i64) : i64
  %one = llvm.mlir.constant(1 : i64) : i64
  %true = llvm.mlir.constant(true) : i1
  llvm.br ^rows(%zero : i64)
^rows(%i: i64):
  %more_rows = llvm.icmp "ult" %i, %n : i64
  llvm.cond_br %more_rows, ^row, ^exit
^row:
  llvm.br ^columns(%zero : i64)
^columns(%j: i64):
  %more_columns = llvm.icmp "ult" %j, %i : i64
  llvm.cond_br %more_columns, ^test, ^next_row
^test:
  llvm.cond_br %flag, ^write, ^next_column
^write:
  llvm.store %j, %out : i64, !llvm.ptr
  llvm.br ^next_column
^next_column:
  %next_j = llvm.add %j, %one : i64
  llvm.br ^columns(%next_j : i64)
^next_row:
  %next_i = llvm.add %i, %one : i64
  llvm.br ^rows(%next_i : i64)
^exit:
  llvm.store %i, %out : i64, !llvm.ptr
  llvm.return %true : i1
}

// A counter that doubles is not counted.
// CHECK-LABEL: func @doubling_counter
//   CHECK-NOT:   scf.for
//       CHECK:   scf.while
llvm.func @doubling_counter(%start: i64, %n: i64) -> i1 attributes {spec.nest} {
  %true = llvm.mlir.constant(true) : i1
  llvm.br ^header(%start : i64)
^header(%i: i64):
  %more = llvm.icmp "ult" %i, %n : i64
  llvm.cond_br %more, ^body, ^exit
^body:
  %next = llvm.add %i, %i : i64
  llvm.br ^header(%next : i64)
^exit:
  llvm.return %true : i1
}

// Any other function keeps its blocks.
// CHECK-LABEL: func @not_a_nest
//  CHECK-NEXT:   llvm.cond_br
llvm.func @not_a_nest(%flag: i1, %out: !llvm.ptr) {
  llvm.cond_br %flag, ^write, ^exit
^write:
  llvm.store %flag, %out : i1, !llvm.ptr
  llvm.br ^exit
^exit:
  llvm.return
}
