// RUN: dspc-opt %s -split-input-file -verify-diagnostics

// Only a copy of a nest can give up by returning false.
llvm.func @expect_outside_nest(%holds: i1) {
  // expected-error @below {{must stand in a spec.nest function}}
  spec.expect %holds
  llvm.return
}

// -----

// No count lies between these.
func.func @empty_bounds() {
  // expected-error @below {{needs a min that is no more than its max}}
  spec.bounds min 4 max 3
  return
}

// -----

// The region's values are the op's results.
func.func @may_access_yields_other_type(%x: i32) {
  // expected-error @below {{needs a region that yields its result types}}
  %y = spec.may_access -> f32 {
    spec.yield %x : i32
  }
  return
}

// -----

// The rest of memory is what the views of one version leave.
func.func @elsewhere_outside_version() {
  // expected-error @below {{expects parent op 'spec.version'}}
  %rest = spec.elsewhere : memref<i8>
  return
}

// -----

// A table of rows has two dimensions.
func.func @rows_of_one_dimension(%p: !llvm.ptr, %n: index) {
  %c1 = arith.constant 1 : index
  // expected-error @below {{needs two strides of 1 for rows}}
  %a = spec.view rows %p[%c1] to [%n] by [%c1] align 4
      : memref<?xf32, strided<[1]>>
  return
}

// -----

// Its pointers are neighbours.
func.func @rows_with_gaps(%p: !llvm.ptr, %n: index) {
  %c1 = arith.constant 1 : index
  // expected-error @below {{needs two strides of 1 for rows}}
  %a = spec.view rows %p[%c1, %c1] to [%n, %n] by [%n, %c1] align 4
      : memref<?x?xf32, strided<[?, 1]>>
  return
}

// -----

// The loop carries only one value.
func.func @alive_out_of_range(%x: i1) {
  spec.version {
    // expected-error @below {{needs the position of a carried i1 for 'spec.alive'}}
    %last = affine.for %i = 0 to 8 iter_args(%carried = %x) -> i1 {
      affine.yield %carried : i1
    } {spec.alive = 1}
  } original {
  }
  return
}

// -----

// A number is no flag.
func.func @alive_is_no_flag(%x: i32) {
  spec.version {
    // expected-error @below {{needs the position of a carried i1 for 'spec.alive'}}
    %last = affine.for %i = 0 to 8 iter_args(%carried = %x) -> i32 {
      affine.yield %carried : i32
    } {spec.alive = 0}
  } original {
  }
  return
}

// -----

// A loop is a border or it is not.
func.func @border_with_value(%x: i1) {
  spec.version {
    // expected-error @below {{needs no value for 'spec.border'}}
    %last = affine.for %i = 0 to 8 iter_args(%carried = %x) -> i1 {
      affine.yield %carried : i1
    } {spec.border = 1}
  } original {
  }
  return
}
