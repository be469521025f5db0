// The function that restriction-inlined.c counts.

volatile unsigned sink, input;
void work(void) {
  for (unsigned v = input; v; v = v / 3 + (sink & 0)) {
    _Pragma("marker pass")
    sink = v;
  }
}

#ifdef CALLS_IT_TOO
void twice(void) { work(), work(); }
#endif
