; RUN: dspc-opt --dspc-recover %s -o %t.ll
; RUN: FileCheck %s --check-prefix=PARENT < %t.ll
; RUN: FileCheck %s --check-prefix=COPY < %t.ll

; The parent keeps its loop for when the copy returns false. A result comes
; back through a slot, and the two paths meet in a phi.
; PARENT-LABEL: define float @sum(
;       PARENT:   %[[SLOT:.+]] = alloca float
;       PARENT:   %[[DONE:.+]] = call i1 @sum.nest({{.+}}, ptr %[[SLOT]])
;  PARENT-NEXT:   br i1 %[[DONE]], label %nest.done, label %header
;       PARENT:   %[[RESULT:.+]] = load float, ptr %[[SLOT]]
;       PARENT:   %more = icmp slt i32 %i, %n
;       PARENT:   %[[EITHER:.+]] = phi float {{.*}}[ %[[RESULT]], %nest.exit ]
;       PARENT:   ret float %[[EITHER]]
define float @sum(ptr noundef %a, i32 noundef %n) {
entry:
  br label %header
header:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %sum = phi float [ 0.0, %entry ], [ %added, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %exit
body:
  %at = getelementptr inbounds float, ptr %a, i32 %i
  %x = load float, ptr %at
  %added = fadd float %sum, %x
  %next = add nsw i32 %i, 1
  br label %header
exit:
  ret float %sum
}

; Its copy counts an i64 from 0, in a header that holds only the test.
; COPY-LABEL: define internal i1 @sum.nest(
;  COPY-SAME:     ptr noalias %[[SLOT:[0-9]+]])
;       COPY:   %[[I:.+]] = phi i64 [ 0, %entry ]
;  COPY-NEXT:   %[[SUM:.+]] = phi float
;  COPY-NEXT:   %[[MORE:.+]] = icmp ult i64 %[[I]],
;  COPY-NEXT:   br i1 %[[MORE]]
;       COPY:   store float %[[SUM]], ptr %[[SLOT]]
;  COPY-NEXT:   ret i1 true

; A loop that counts down and tests last gets the same form. Its pointer is no
; longer carried, and the end of the walk is computed from the count.
; COPY-LABEL: define internal i1 @clear_backwards.nest(
;       COPY:   %[[I:.+]] = phi i64 [ 0, %entry ]
;  COPY-NEXT:   icmp ult i64 %[[I]], 10
;       COPY:   %[[OFFSET:.+]] = mul i64 %[[I]], -2
;       COPY:   %[[AT:.+]] = getelementptr i8, ptr %end, i64 %[[OFFSET]]
;       COPY:   store i16 0, ptr %[[AT]]
define ptr @clear_backwards(ptr noundef %end) {
entry:
  br label %loop
loop:
  %left = phi i32 [ 10, %entry ], [ %fewer, %loop ]
  %p = phi ptr [ %end, %entry ], [ %before, %loop ]
  store i16 0, ptr %p
  %before = getelementptr inbounds i16, ptr %p, i64 -1
  %fewer = add nsw i32 %left, -1
  %more = icmp ne i32 %fewer, 0
  br i1 %more, label %loop, label %exit
exit:
  ret ptr %before
}

@table = global [64 x i32] zeroinitializer

define internal i32 @square(i32 %x) {
  %square = mul i32 %x, %x
  ret i32 %square
}

; Only the copy has the helper inlined. It gets the global as an argument, and
; a frozen bound, since a guard may branch on it.
; PARENT-LABEL: define void @fill_squares(
;       PARENT:   %[[N:.+]] = freeze i32 %n
;       PARENT:   call i1 @fill_squares.nest(i32 %[[N]], ptr @table)
;       PARENT:   call i32 @square
;   COPY-LABEL: define internal i1 @fill_squares.nest(i32 %n, ptr noalias align 16 dereferenceable(256) %table)
;     COPY-NOT:   @square
;         COPY:   mul i32
define void @fill_squares(i32 %n) {
entry:
  br label %header
header:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %exit
body:
  %x = call i32 @square(i32 %i)
  %at = getelementptr inbounds i32, ptr @table, i32 %i
  store i32 %x, ptr %at
  %next = add nsw i32 %i, 1
  br label %header
exit:
  ret void
}
