; RUN: dspc-opt --dspc-recover %s | FileCheck %s --implicit-check-not=.nest

; A volatile store keeps its place.
; CHECK-LABEL: define void @volatile_store(
define void @volatile_store(ptr %port) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  store volatile i64 %i, ptr %port
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, 100
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; A list has no count.
; CHECK-LABEL: define ptr @last_of_list(
define ptr @last_of_list(ptr %head) {
entry:
  br label %loop
loop:
  %node = phi ptr [ %head, %entry ], [ %next, %loop ]
  %next = load ptr, ptr %node
  %more = icmp ne ptr %next, null
  br i1 %more, label %loop, label %exit
exit:
  ret ptr %node
}

declare void @unknown()

; An unknown call stops the loop that holds it, but not a loop beside it.
; CHECK-LABEL: define void @call_in_outer_loop(
;       CHECK:   call void @unknown()
;       CHECK:   call i1 @call_in_outer_loop.nest(
; CHECK-LABEL: define internal i1 @call_in_outer_loop.nest(
;   CHECK-NOT:   @unknown
;       CHECK:   store i64
define void @call_in_outer_loop(ptr %a) {
entry:
  br label %outer
outer:
  %t = phi i64 [ 0, %entry ], [ %next.t, %latch ]
  call void @unknown()
  br label %inner
inner:
  %i = phi i64 [ 0, %outer ], [ %next.i, %inner ]
  %at = getelementptr i64, ptr %a, i64 %i
  store i64 %t, ptr %at
  %next.i = add i64 %i, 1
  %more.i = icmp ult i64 %next.i, 100
  br i1 %more.i, label %inner, label %latch
latch:
  %next.t = add i64 %t, 1
  %more.t = icmp ult i64 %next.t, 10
  br i1 %more.t, label %outer, label %exit
exit:
  ret void
}
