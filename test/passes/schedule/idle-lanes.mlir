// RUN: dspc-opt %s -dspc-vectorize 2> /dev/null | FileCheck %s

!row = memref<?xf32, strided<[1]>>
!ints = memref<?xi32, strided<[1]>>
!rows = memref<?x?xf32, strided<[?, 1]>>

// Lanes that are off divide by 1. A remainder by 7 is harmless as it is.
// CHECK-LABEL: func @remainder
//       CHECK:   %[[X:.+]] = vector.load
//       CHECK:   %[[SAFE:.+]] = arith.select %{{.+}}, %[[X]], %{{.+}} : vector<4xi1>, vector<4xi32>
//  CHECK-NEXT:   %[[REST:.+]] = arith.remsi %{{.+}}, %[[SAFE]]
//   CHECK-NOT:   arith.select
//       CHECK:   arith.remsi %[[REST]]
func.func @remainder(%p: !llvm.ptr, %n: index, %top: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  spec.version {
    %a = spec.view %p[%c0] to [%n] by [%c1] align 4 : !ints
    %zero = arith.constant 0 : i32
    %seven = arith.constant 7 : i32
    affine.for %i = 0 to %n {
      %x = affine.load %a[%i] : !ints
      %divides = arith.cmpi ne, %x, %zero : i32
      scf.if %divides {
        %rest = arith.remsi %top, %x : i32
        %day = arith.remsi %rest, %seven : i32
        affine.store %day, %a[%i] : !ints
      }
    } {spec.lanes = 4}
  } original {
  }
  return
}

// They compute 0 / 1, and go on from that zero without another choice.
// CHECK-LABEL: func @quotient
//       CHECK:   %[[TOP:.+]] = spec.fence
//       CHECK:   %[[ONES:.+]] = arith.constant dense<1.0{{.*}}>
//  CHECK-NEXT:   %[[CHOSEN:.+]] = arith.select %{{.+}}, %{{.+}}, %[[ONES]]
//  CHECK-NEXT:   %[[BOTTOM:.+]] = spec.fence %[[CHOSEN]]
//  CHECK-NEXT:   %[[Q:.+]] = arith.divf %[[TOP]], %[[BOTTOM]]
//  CHECK-NEXT:   arith.mulf %[[Q]], %[[Q]]
func.func @quotient(%p: !llvm.ptr, %n: index, %top: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  spec.version {
    %a = spec.view %p[%c0] to [%n] by [%c1] align 4 : !row
    %zero = arith.constant 0.0 : f32
    affine.for %i = 0 to %n {
      %x = affine.load %a[%i] : !row
      %divides = arith.cmpf une, %x, %zero : f32
      scf.if %divides {
        %q = arith.divf %top, %x : f32
        %square = arith.mulf %q, %q : f32
        affine.store %square, %a[%i] : !row
      }
    } {spec.lanes = 4}
  } original {
  }
  return
}

// A store that no mask can cover waits for a lane that is on.
// CHECK-LABEL: func @flag
//       CHECK:   %[[ANY:.+]] = vector.reduction <or>
//  CHECK-NEXT:   scf.if %[[ANY]]
//       CHECK:     memref.store
func.func @flag(%p: !llvm.ptr, %n: index, %place: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  spec.version {
    %flags = spec.view %p[%c0] to [%c0] by [%c1] align 4 : !ints
    %one = arith.constant 1 : i32
    affine.for %i = 0 to %n {
      affine.if affine_set<(d0)[s0] : (d0 - s0 == 0)>(%i)[%place] {
        affine.store %one, %flags[0] : !ints
      }
    } {spec.lanes = 4}
  } original {
  }
  return
}

// So does an access that first reads the pointer to its row.
// CHECK-LABEL: func @row_pointer
//       CHECK:   %[[ANY:.+]] = vector.reduction <or>
//  CHECK-NEXT:   scf.if %[[ANY]]
//       CHECK:     vector.maskedstore
func.func @row_pointer(%p: !llvm.ptr, %n: index, %row: index, %x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  spec.version {
    %a = spec.view rows %p[%c0, %c0] to [%n, %n] by [%c1, %c1] align 4 : !rows
    affine.for %j = 0 to %n {
      affine.if affine_set<(d0)[s0] : (s0 - d0 - 1 >= 0)>(%j)[%row] {
        affine.store %x, %a[symbol(%row) - 1, %j] : !rows
      }
    } {spec.lanes = 4}
  } original {
  }
  return
}
