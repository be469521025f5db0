// RUN: dspc -std=c23 -Wno-unused -O2 -Xclang -verify -S -emit-llvm %s -o - \
// RUN:   | FileCheck %s --implicit-check-not='dspc.off\00' --implicit-check-not=@inlined
// RUN: dspc -std=c23 -O2 -fno-dspc -w -S -emit-llvm %s -o - \
// RUN:   | FileCheck %s --implicit-check-not='dspc.off\00' --implicit-check-not=@inlined

#if !__has_attribute(dspc_off)
#error "the attribute is not announced"
#endif

// Annotations for other tools stay.
// CHECK: @llvm.global.annotations = appending global [1 x {{.*}} @foreign,

void work(int);

// CHECK: define {{.*}} @gnu() {{.*}}#[[OFF:[0-9]+]]
__attribute__((dspc_off)) void gnu(void) { work(1); }

// CHECK: define {{.*}} @standard() {{.*}}#[[OFF]]
[[dspc::off]] void standard(void) { work(2); }

// CHECK: define {{.*}} @annotated() {{.*}}#[[OFF]]
__attribute__((annotate("dspc.off"))) void annotated(void) { work(3); }

// CHECK: define {{.*}} @declared() {{.*}}#[[OFF]]
void declared(void) __attribute__((dspc_off));
void declared(void) { work(4); }

// The pragma covers one function, also if that was used before.
// CHECK: define {{.*}} @caller() {{.*}}#[[ON:[0-9]+]]
// CHECK: define {{.*}} @afterPragma() {{.*}}#[[OFF]]
// CHECK: define {{.*}} @next() {{.*}}#[[ON]]
void afterPragma(void);
void caller(void) { afterPragma(); }
#pragma dspc off
void afterPragma(void) { work(5); }
void next(void) { work(6); }

// Opting out does not keep a static function alive.
__attribute__((dspc_off)) static void inlined(void) { work(7); }
__attribute__((annotate("other"))) void foreign(void) { inlined(); }

// expected-warning@+1 {{attribute only applies to functions}}
__attribute__((dspc_off)) int variable;

// CHECK: attributes #[[OFF]] = {{.*}}"dspc-off"
// CHECK-NOT: "dspc-off"
