// A store through a row replaces a table or its count, so the guard must not
// read the old table to its end. That has one entry, before an unreadable page.
// RUN: %same-output %s -O3
// RUN: %same-output %s -O3 -fdspc-force

#define _DEFAULT_SOURCE
#include <stdio.h>
#include <sys/mman.h>

#define KERNEL __attribute__((noinline, weak)) void

enum { Rows = 500, Width = 64, Page = 4096 };
typedef unsigned char Byte;
typedef struct {
  Byte **rows;
  const int *offsets;
  Byte rest[Width * Width];
} Handle;

KERNEL count(int *n, Byte **rows, int *out, const int *x, const long *at,
             int m) {
  for (int i = 0; i < *n; i++)
    for (int j = 0; j < m; j++)
      out[j] += x[at[i] + j], rows[i][j] = 0;
}

KERNEL other_table(Handle *h, Byte **rows, const Byte *x, int n, int m) {
  for (int i = 0; i < n; i++) {
    Byte *one = h->rows[i], *other = rows[i];
    for (int j = 0; j < m; j++)
      one[j] = 1, other[j] = x[j];
  }
}

KERNEL offsets(Handle *h, Byte **rows, const Byte *x, Byte *out, int n, int m) {
  for (int i = 0; i < n; i++) {
    Byte *row = rows[i];
    const Byte *from = x + h->offsets[i];
    for (int j = 0; j < m; j++)
      out[j] += from[j], row[j] = x[j];
  }
}

KERNEL downwards(Handle *h, const Byte *x, int n, int m) {
  for (int i = 0; i < n; i++) {
    Byte *row = h->rows[-i];
    for (int j = 0; j < m; j++) {
      Byte sum = 0;
      for (int k = 0; k < m; k++)
        sum += x[j + Width * k];
      row[j] = sum;
    }
  }
}

static Byte cells[2][Rows][Width], *tables[2][Rows], out[Width];
static int zeros[Rows], numbers[Width], sums[Width], x[Width] = {1, 2, 3};
static Handle handle, next;

int main(void) {
  char *page =
      (char *)mmap(0, 3 * Page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) +
      Page;
  mprotect(page, Page, PROT_READ | PROT_WRITE);
  for (int i = 0; i < Rows; i++)
    tables[0][i] = cells[0][i], tables[1][i] = cells[1][i];

  numbers[0] = 255, tables[1][0] = (Byte *)numbers;
  count(numbers, tables[1], sums, x, (long *)(page + Page) - 1, Width);

  tables[1][0] = (Byte *)&handle, next.offsets = zeros;
  handle.offsets = (int *)(page + Page) - 1;
  offsets(&handle, tables[1], (Byte *)&next, out, Rows, Width);

  handle.rows = (Byte **)(page + Page) - 1, handle.rows[0] = cells[0][0];
  next.rows = tables[0];
  other_table(&handle, tables[1], (Byte *)&next, Rows, Width);

  handle.rows = (Byte **)page, handle.rows[0] = (Byte *)&handle;
  next.rows = tables[0] + Rows - 1, next.rest[4] = 3;
  downwards(&handle, (Byte *)&next, Rows, Width);
  printf("%d %d %d\n", sums[2], cells[0][Rows - 1][3], cells[0][0][20]);
}
