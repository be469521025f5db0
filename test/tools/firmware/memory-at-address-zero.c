// No object has the null pointer as its address, also where memory starts at 0.
// RUN: %run ram-at-zero | FileCheck %s
// RUN: %run banks-at-zero | FileCheck %s
// CHECK: 321

#include <stdio.h>
#include <string.h>

struct node {
  struct node *next;
  int value;
};
struct node nodes[3] = {{&nodes[1], 1}, {&nodes[2], 20}, {0, 300}};
struct node *volatile first = nodes;

int main(void) {
  int sum = 0;
  for (struct node *p = first; p; p = p->next)
    sum += p->value;
  printf("%d\n", sum);
  return sum != 321;
}
