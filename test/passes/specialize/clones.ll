; RUN: dspc-opt --dspc-specialize %s | FileCheck %s
; RUN: dspc-opt --dspc-specialize --specialize-max-size=13 %s | FileCheck %s --check-prefix=NONE
; RUN: dspc-opt --dspc-specialize --specialize-min-share=76 %s | FileCheck %s --check-prefix=NONE
; NONE-NOT: @f_

; Three of the four calls pass constants, and equal ones share a clone.
; CHECK-LABEL: define dso_local void @caller(
;  CHECK-NEXT:   call void @f_5_2(ptr nonnull %x)
;  CHECK-NEXT:   call void @f_5_m2(ptr %x)
;  CHECK-NEXT:   call void @f_5_2(ptr %x)
;  CHECK-NEXT:   call void @f(i32 %n, ptr %x, i32 %n)
define dso_local void @caller(ptr %x, i32 %n) {
  call void @f(i32 noundef 5, ptr nonnull %x, i32 2)
  call void @f(i32 5, ptr %x, i32 -2)
  call void @f(i32 5, ptr %x, i32 2)
  call void @f(i32 %n, ptr %x, i32 %n)
  ret void
}

; The exported original stays as it is.
; CHECK-LABEL: define dso_local void @f(i32 %n, ptr noalias %x, i32 %step)
;       CHECK:   mul nsw i32 %i, %step
define dso_local void @f(i32 %n, ptr noalias %x, i32 %step) noinline {
entry:
  %backwards = icmp slt i32 %step, 0
  br i1 %backwards, label %warn, label %head
warn:
  call void @complain()
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ 0, %warn ], [ %next, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
body:
  %row = mul nsw i32 %i, %step
  %at = getelementptr [8 x i32], ptr %x, i32 %row, i32 3
  %third = udiv i32 %i, %step
  store i32 %third, ptr %at
  %next = add nsw i32 %i, 1
  br label %head
done:
  ret void
}

declare void @complain()

; The decided branch is gone and the arithmetic is cheaper. The loop still tests
; at its top, and the address still shows the rows.
; CHECK-LABEL: define internal void @f_5_2(ptr noalias %x)
;   CHECK-NOT:   @complain
;       CHECK:   icmp {{.}}lt i32 %i, 5
;       CHECK:   %row = shl {{.*}}nsw i32 %i, 1
;  CHECK-NEXT:   getelementptr [8 x i32], ptr %x, i32 %row, i32 3
;  CHECK-NEXT:   lshr i32 %i, 1
;       CHECK:   br label %head, !llvm.loop ![[LOOP:[0-9]+]]

; CHECK-LABEL: define internal void @f_5_m2(ptr noalias %x)
;  CHECK-NEXT: entry:
;  CHECK-NEXT:   call void @complain()

; CHECK: ![[LOOP]] = distinct !{![[LOOP]], ![[BOUNDS:[0-9]+]]}
; CHECK: ![[BOUNDS]] = !{!"dspc.bounds", i64 5, i64 5}
