// RUN: dspc-opt %s -dspc-lower-affine | FileCheck %s --implicit-check-not=affine. \
// RUN:   --implicit-check-not=spec.alive --implicit-check-not=spec.sqrt

llvm.func @sqrtf(f32) -> f32

// The loop goes on while it is in range and its flag is set.
// CHECK-LABEL: func @stops_when_idle
//  CHECK-SAME:     (%[[N:[a-z0-9]+]]: index
//       CHECK:   %[[LAST:.+]]:3 = scf.while (%[[I:.+]] = %{{.+}}, %{{.+}} = %{{.+}}, %[[ALIVE:.+]] = %true)
//  CHECK-NEXT:     %[[IN_RANGE:.+]] = arith.cmpi slt, %[[I]], %[[N]]
//  CHECK-NEXT:     %[[BOTH:.+]] = arith.andi %[[IN_RANGE]], %[[ALIVE]]
//  CHECK-NEXT:     scf.condition(%[[BOTH]])
//       CHECK:     %[[STEP:.+]] = arith.constant 2 : index
//  CHECK-NEXT:     arith.addi %{{.+}}, %[[STEP]]
//       CHECK:   spec.yield %[[LAST]]#1
func.func @stops_when_idle(%n: index, %x: f32, %goes_on: i1) -> f32 {
  %true = arith.constant true
  %result = spec.version -> f32 {
    %last:2 = affine.for %i = 0 to %n step 2
        iter_args(%y = %x, %alive = %true) -> (f32, i1) {
      %square = arith.mulf %y, %y : f32
      %next = arith.select %alive, %square, %y : f32
      %still = arith.andi %alive, %goes_on : i1
      affine.yield %next, %still : f32, i1
    } {spec.alive = 1}
    spec.yield %last#0 : f32
  } original {
    spec.yield %x : f32
  }
  return %result : f32
}

// One live lane keeps the loop going.
// CHECK-LABEL: func @waits_for_all_lanes
//       CHECK:   scf.while
//       CHECK:     %[[ANY:.+]] = vector.reduction <or>
//  CHECK-NEXT:     arith.andi %{{.+}}, %[[ANY]]
func.func @waits_for_all_lanes(%n: index, %mask: vector<4xi1>) {
  spec.version {
    %last = affine.for %i = 0 to %n iter_args(%alive = %mask) -> vector<4xi1> {
      affine.yield %alive : vector<4xi1>
    } {spec.alive = 0}
  } original {
  }
  return
}

// An unmarked flag is data like any other.
// CHECK-LABEL: func @runs_to_its_count
//   CHECK-NOT:   scf.while
//       CHECK:   scf.for
func.func @runs_to_its_count(%n: index, %flag: i1) -> i1 {
  %last = affine.for %i = 0 to %n iter_args(%carried = %flag) -> i1 {
    %flipped = arith.xori %carried, %flag : i1
    affine.yield %flipped : i1
  }
  return %last : i1
}

// The instruction gives the result; the library is called only to set errno.
// CHECK-LABEL: func @root
//  CHECK-SAME:     (%[[X:.+]]: f32)
//       CHECK:   %[[NEGATIVE:.+]] = arith.cmpf olt, %[[X]]
//       CHECK:   %[[ROOT:.+]] = llvm.intr.sqrt(%[[X]])
//       CHECK:   %[[RARELY:.+]] = llvm.intr.expect.with.probability %[[NEGATIVE]]
//       CHECK:   scf.if %[[RARELY]] {
//       CHECK:     llvm.call @sqrtf(%[[X]])
//       CHECK:   return %[[ROOT]]
func.func @root(%x: f32) -> f32 {
  %root = spec.sqrt %x by @sqrtf : f32
  return %root : f32
}

// One call serves all the negative lanes.
// CHECK-LABEL: func @roots_in_lanes
//       CHECK:   llvm.intr.sqrt({{.+}} -> vector<4xf32>
//       CHECK:   %[[ANY:.+]] = vector.reduction <or>
//       CHECK:   %[[RARELY:.+]] = llvm.intr.expect.with.probability %[[ANY]]
//       CHECK:   scf.if %[[RARELY]] {
//       CHECK:     %[[LEAST:.+]] = vector.reduction <minnumf>
//       CHECK:     llvm.call @sqrtf(%[[LEAST]])
//   CHECK-NOT:   llvm.call
func.func @roots_in_lanes(%x: vector<4xf32>) -> vector<4xf32> {
  %roots = spec.sqrt %x by @sqrtf : vector<4xf32>
  return %roots : vector<4xf32>
}

// Rounding down by a power of two is a shift; other divisors keep the division.
// CHECK-LABEL: func @floor_division
//  CHECK-SAME:     (%[[X:[a-z0-9]+]]: index
//       CHECK:   %[[THREE:.+]] = arith.constant 3 : index
//  CHECK-NEXT:   %[[EIGHTH:.+]] = arith.shrsi %[[X]], %[[THREE]]
//       CHECK:   arith.divsi
//       CHECK:   %[[SIXTH:.+]] = arith.select
//  CHECK-NEXT:   return %[[EIGHTH]], %[[SIXTH]]
func.func @floor_division(%x: index) -> (index, index) {
  %eighth = affine.apply affine_map<(x) -> (x floordiv 8)>(%x)
  %sixth = affine.apply affine_map<(x) -> (x floordiv 6)>(%x)
  return %eighth, %sixth : index, index
}
