// Each loop that stays on one core says why, in the source's names.

// RUN: %remarks -fmath-errno --machine=quad-dsp -fdspc-force

enum { N = 4000 };
int a[N], b[N], large[300000], *rows[N], bound;
volatile int port;
_Thread_local int own[N];
void observe(int);

void calls(void) {
  // expected-remark@+1 {{not shared among the cores: it calls 'observe'}}
  for (int i = 0; i < N; i++)
    observe(a[i]);
}

void exits_early(void) {
  // expected-remark@+1 {{not shared among the cores: it can be left in several places}}
  for (int i = 0; i < N; i++) {
    if (a[i] == 0)
      break;
    a[i] = 1;
  }
}

void reloads_its_bound(int *to) {
  // expected-remark@+1 {{keep the bound in a local variable}}
  for (int i = 0; i < bound; i++)
    to[i] = 1;
}

void polls(void) {
  // expected-remark@+1 {{not shared among the cores: it holds something volatile}}
  for (int i = 0; i < N; i++)
    a[i] = port;
}

void follows_pointers(void) {
  // expected-remark@+1 {{the pointer of '*rows[i]' is loaded or chosen in it}}
  for (int i = 0; i < N; i++)
    *rows[i] = i;
}

void uses_a_thread_local(void) {
  // expected-remark-re@+1 {{not shared among the cores: {{.*}}thread-local}}
  for (int i = 0; i < N; i++)
    own[i] = a[i];
}

void has_a_large_histogram(void) {
  // expected-remark@+1 {{each core needs its own 'large[b[i]]', which does not fit}}
  for (int i = 0; i < N; i++)
    large[b[i]]++;
}

void reads_far_ahead(void) {
  // expected-remark@+1 {{may be the same memory in different iterations}}
  for (int i = 0; i < N / 2; i++)
    a[i] = a[2 * i];
}

void holds_assembly(void) {
  // expected-remark@+1 {{it holds an indirect call or assembly}}
  for (int i = 0; i < N; i++)
    __asm__("not %0, %0" : "+r"(a[i]));
}

void reads_errno(int *error) {
  // expected-remark@+1 {{may be errno, which a call sets}}
  for (int i = 0; i < N; i++) {
    b[i] = __builtin_logf(a[i]);
    a[i] = *error;
  }
}

void holds_a_flow_fact(int count) {
  // expected-remark@+2 {{not shared among the cores: a loopbound or marker pragma}}
  _Pragma("loopbound min 0 max 4000")
  for (int i = 0; i < count; i++)
    a[i] = b[i];
}

void holds_an_opt_out(void) {
  // expected-remark@+1 {{it holds a loop that is opted out}}
  for (int i = 0; i < N / 8; i++) {
#pragma dspc off
    for (int k = 0; k < 8; k++)
      a[8 * i + k] = k;
  }
}
