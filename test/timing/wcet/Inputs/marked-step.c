// The entry point of same-name-entry.c.

extern volatile int sink;
static void _Pragma("entrypoint")
step(void) {
  for (int i = 0; i < 1000; i++)
    sink = i;
}
void other(void) { step(); }
