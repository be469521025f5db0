/* Loops, joins, calls and recursion, without a library or an indirect jump. */
static volatile int input[8];

__attribute__((noinline)) static int depth(int n) {
  return n <= 0 ? input[0] : input[n & 7] ^ depth(n - 1) >> depth(n - 2);
}

__attribute__((noinline)) static int mix(int x, int y) {
#ifdef __riscv_div
  x = x / (y | 1) + x % 7 * y;
#endif
#ifdef __riscv_flen
  x += (int)((float)x / (float)y + (float)input[2] / 3.0F);
#endif
  return x < y ? input[x & 7] : x;
}

void _start(void) {
  for (int sum = 0;; sum = depth(sum & 3)) {
    for (int i = 0; input[i & 7] != sum; i++)
      if (i & 4)
        sum += mix(sum, input[1]);
    input[3] = sum;
  }
}
