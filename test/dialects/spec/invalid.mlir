// RUN: dspc-opt %s -split-input-file -verify-diagnostics

// A target is not given by name.
// expected-error @below {{needs a #spec.target for 'spec.target'}}
module attributes {spec.target = "avx2"} {}

// -----

// No register has this width.
// expected-error @below {{vector_bits must be 0, or a power of two from 64 to 2048}}
#target = #spec.target<vector_bits = 96, registers = 16, l1 = 32768, l2 = 262144,
                       masked_bits = 0, fma = false>

// -----

// Too few registers to block anything.
// expected-error @below {{a target needs at least 4 registers}}
#target = #spec.target<vector_bits = 128, registers = 3, l1 = 32768, l2 = 262144,
                       masked_bits = 0, fma = false>

// -----

// The caches are the wrong way round.
// expected-error @below {{an l2 no smaller than its l1}}
#target = #spec.target<vector_bits = 128, registers = 16, l1 = 65536, l2 = 32768,
                       masked_bits = 0, fma = false>

// -----

// A nest tells its caller whether it ran.
// expected-error @below {{needs to be an llvm.func that has a body and returns i1 for 'spec.nest'}}
llvm.func @nest_without_result() attributes {spec.nest} {
  llvm.return
}

// -----

// A nest is a copy, so it has a body.
// expected-error @below {{needs to be an llvm.func that has a body and returns i1 for 'spec.nest'}}
llvm.func @nest_without_body() -> i1 attributes {spec.nest}

// -----

// The pass chooses a buffer's size.
func.func @pack_with_size() {
  // expected-error @below {{needs no value for 'spec.pack'}}
  affine.for %i = 0 to 8 {
  } {spec.pack = 4}
  return
}

// -----

// Remainders halve the lanes.
func.func @six_lanes() {
  // expected-error @below {{needs a power of two from 2 to 1024 for 'spec.lanes'}}
  affine.for %i = 0 to 8 {
  } {spec.lanes = 6}
  return
}

// -----

// Lanes are counted.
func.func @lanes_in_words() {
  // expected-error @below {{needs a power of two from 2 to 1024 for 'spec.lanes'}}
  affine.for %i = 0 to 8 {
  } {spec.lanes = "all"}
  return
}

// -----

// One iteration has nothing to be jammed with.
func.func @jam_of_one() {
  // expected-error @below {{needs a number from 2 to 64 for 'spec.jam'}}
  affine.for %i = 0 to 8 {
  } {spec.jam = 1}
  return
}

// -----

// The code would grow without limit.
func.func @jam_too_large() {
  // expected-error @below {{needs a number from 2 to 64 for 'spec.jam'}}
  affine.for %i = 0 to 8 {
  } {spec.jam = 65}
  return
}

// -----

// A misspelled request is not ignored.
func.func @misspelled_request() {
  // expected-error @below {{has the unknown attribute 'spec.lane'}}
  affine.for %i = 0 to 8 {
  } {spec.lane = 4}
  return
}

// -----

// Either region may be the one that gives the results.
func.func @regions_disagree(%x: f32, %n: i32) {
  // expected-error @below {{has a region that does not yield its result types}}
  %r = spec.version -> f32 {
    spec.yield %x : f32
  } original {
    spec.yield %n : i32
  }
  return
}

// -----

// The original has nothing to fall back on.
func.func @requirement_in_original(%ok: i1) {
  spec.version {
  } original {
    // expected-error @below {{cannot stand in the original region}}
    spec.require %ok, "it is safe"
  }
  return
}

// -----

// A guard leaves memory as it was.
func.func @requirement_after_store(%ok: i1, %p: !llvm.ptr) {
  spec.version {
    llvm.store %ok, %p : i1, !llvm.ptr
    // expected-error @below {{comes after a write, which the original code would repeat}}
    spec.require %ok, "it is safe"
  } original {
  }
  return
}

// -----

// An unknown callee may write.
func.func @requirement_after_call(%ok: i1) {
  spec.version {
    func.call @unknown() : () -> ()
    // expected-error @below {{comes after a write, which the original code would repeat}}
    spec.require %ok, "it is safe"
  } original {
  }
  return
}
func.func private @unknown()

// -----

// A guard cannot be left from inside a loop.
func.func @requirement_in_loop(%ok: i1) {
  spec.version {
    affine.for %i = 0 to 8 {
      // expected-error @below {{expects parent op 'spec.version'}}
      spec.require %ok, "it is safe"
    }
  } original {
  }
  return
}

// -----

// A yield ends only a version.
func.func @yield_outside_version() {
  // expected-error @below {{expects parent op to be one of}}
  spec.yield
}

// -----

// A guard runs before any loop, so it has no counters.
func.func @set_with_dimension(%n: index) {
  // expected-error @below {{needs a set with no dimensions and 1 symbols}}
  %ok = spec.satisfies affine_set<(i)[n] : (n >= i)>[%n]
  return
}

// -----

// Each symbol needs a value.
func.func @symbol_without_value(%n: index) {
  // expected-error @below {{needs a set with no dimensions and 1 symbols}}
  %ok = spec.satisfies affine_set<()[m, n] : (n >= m)>[%n]
  return
}

// -----

// The scheduler could make no use of a product.
func.func @product_of_symbols(%m: index, %n: index) {
  // expected-error @below {{needs affine constraints}}
  %ok = spec.satisfies affine_set<()[m, n] : (m * n >= 0)>[%m, %n]
  return
}

// -----

// Only the generic form can give a base another type.
func.func @base_is_integer(%address: i64) {
  // expected-error @below {{needs an !llvm.ptr as its base}}
  %a = "spec.view"(%address) <{alignment = 4}> : (i64) -> memref<f32>
  return
}

// -----

// One subscript does not describe a matrix.
func.func @too_few_subscripts(%p: !llvm.ptr, %n: index) {
  // expected-error @below {{needs one first subscript, last subscript and stride for each of its 2 dimensions}}
  %a = spec.view %p[%n] to [%n] by [%n] align 4 : memref<?x?xf32, strided<[?, ?]>>
  return
}

// -----

// No address is aligned like this.
func.func @odd_alignment(%p: !llvm.ptr, %n: index) {
  // expected-error @below {{needs an alignment that is a power of two up to 4096}}
  %a = spec.view %p[%n] to [%n] by [%n] align 12 : memref<?xf32, strided<[?]>>
  return
}

// -----

// An offset belongs in the subscripts.
func.func @type_with_offset(%p: !llvm.ptr, %n: index) {
  // expected-error @below {{needs a type without an offset}}
  %a = spec.view %p[%n] to [%n] by [%n] align 4 : memref<?xf32, strided<[?], offset: 1>>
  return
}

// -----

// The type promises a stride that the operand may not have.
func.func @unknown_stride(%p: !llvm.ptr, %n: index) {
  // expected-error @below {{has a stride that is not the 1 of its type}}
  %a = spec.view %p[%n] to [%n] by [%n] align 4 : memref<?xf32, strided<[1]>>
  return
}

// -----

// The type and the operand disagree.
func.func @wrong_stride(%p: !llvm.ptr, %n: index) {
  %c2 = arith.constant 2 : index
  // expected-error @below {{has a stride that is not the 1 of its type}}
  %a = spec.view %p[%n] to [%n] by [%c2] align 4 : memref<?xf32, strided<[1]>>
  return
}

// -----

// Elements are C's scalars.
func.func @view_of_vectors(%p: !llvm.ptr, %n: index) {
  // expected-error @below {{needs integer, float or pointer elements, got 'vector<4xf32>'}}
  %a = spec.view %p[%n] to [%n] by [%n] align 4 : memref<?xvector<4xf32>, strided<[?]>>
  return
}

// -----

// Only a view has a range to compare.
func.func @disjoint_without_view(%p: !llvm.ptr, %other: memref<f32>) {
  %a = spec.view %p[] to [] by [] align 4 : memref<f32>
  // expected-error @below {{needs operands that come from spec.view}}
  %ok = spec.disjoint %a, %other : memref<f32>, memref<f32>
  return
}

// -----

// Only a view has a range to test.
func.func @distinct_without_view(%a: memref<4x4xf32>) {
  // expected-error @below {{needs operands that come from spec.view}}
  %ok = spec.distinct %a : memref<4x4xf32>
  return
}

// -----

// A buffer lives in the frame of specialized code.
func.func @scratch_outside_version() {
  // expected-error @below {{must stand in the specialized region of a spec.version}}
  %buffer = spec.scratch : memref<8xf32>
  return
}

// -----

// The original has no such frame.
func.func @scratch_in_original() {
  spec.version {
  } original {
    // expected-error @below {{must stand in the specialized region of a spec.version}}
    %buffer = spec.scratch : memref<8xf32>
  }
  return
}

// -----

// A buffer has no gaps.
func.func @strided_scratch() {
  spec.version {
    // expected-error @below {{needs a dense layout}}
    %buffer = spec.scratch : memref<8xf32, strided<[2]>>
  } original {
  }
  return
}

// -----

// The size of an index is not known yet.
func.func @scratch_of_indices() {
  spec.version {
    // expected-error @below {{needs integer, float or pointer elements, got 'index'}}
    %buffer = spec.scratch : memref<8xindex>
  } original {
  }
  return
}

// -----

// No pass would serve this request.
func.func @request_outside_version() {
  // expected-error @below {{needs to be an affine.for in a spec.version for 'spec.lanes'}}
  affine.for %i = 0 to 8 {
  } {spec.lanes = 4}
  return
}
