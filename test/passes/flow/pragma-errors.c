// A malformed or misplaced pragma is an error at its line.

// RUN: dspc --machine=mcu-rv32 -fsyntax-only -ferror-limit=0 -Xclang -verify %s
// RUN: dspc --machine=mcu-rv32 -fsyntax-only -Xclang -verify=broken -DBROKEN %s
// RUN: dspc --machine=mcu-rv32 -fsyntax-only -Xclang -verify=last -DLAST %s
// RUN: rm -f %t.o && not dspc --machine=mcu-rv32 -O2 -c %s -o %t.o && not ls %t.o

int more(void);

#ifdef BROKEN

// The pragma is not blamed for a loop that did not parse.
void broken(void) {
#pragma loopbound min 1 max 2
  while () // broken-error {{expected expression}}
    ;
}

#elif defined(LAST)

#pragma marker last // last-error {{must come right before a statement}}

#else

// expected-error@+1 {{the pragma 'loopbound' must come right before a for, while or do loop}}
#pragma loopbound min 1 max 2
int variable;

// expected-error@+1 {{the pragma 'marker' must come right before a statement}}
#pragma marker outside
void prototype(void);

// expected-error@+1 {{the pragma 'entrypoint' must stand in the declaration of a function}}
#pragma entrypoint
int other;

void misplaced(int n) {
#pragma loopbound min 1 max 2 // expected-error {{must come right before a for}}
  n++;
#pragma loopbound min 1 max 2 // expected-error {{must come right before a for}}
  {
    while (more())
      ;
  }
#pragma entrypoint     // expected-error {{must stand in the declaration}}
  n = more() +
#pragma marker operand // expected-error {{must come right before a statement}}
      more();
  if (n)
    more();
#pragma marker between // expected-error {{must come right before a statement}}
  else
    more();
#pragma loopbound min 1 max 2 // expected-error {{must come right before a for}}
}

void malformed(int n) {
  // expected-error@+1 {{malformed pragma; write 'loopbound min N max M'}}
#pragma loopbound
#pragma loopbound min 1                // expected-error {{malformed}}
#pragma loopbound max 2 min 1          // expected-error {{malformed}}
#pragma loopbound min 3 max 2          // expected-error {{malformed}}
#pragma loopbound min - 1 max 2        // expected-error {{malformed}}
#pragma loopbound min 1 max n          // expected-error {{malformed}}
#pragma loopbound min 1 max 2.5        // expected-error {{malformed}}
#pragma loopbound min 1 max 2 * 3      // expected-error {{malformed}}
#pragma loopbound min 1 max 4294967296 // expected-error {{malformed}}
  _Pragma("loopbound min 1 max") // expected-error {{malformed}}
  while (more())
    ;

#pragma marker     // expected-error {{malformed pragma; write 'marker NAME'}}
#pragma marker a b // expected-error {{malformed}}
#pragma marker "a" // expected-error {{malformed}}
  more();

  // expected-error@+1 {{malformed pragma; write 'flowrestriction 1*NAME}}
#pragma flowrestriction
#pragma flowrestriction 1 * a          // expected-error {{malformed}}
#pragma flowrestriction 1 * a < 2 * b  // expected-error {{malformed}}
#pragma flowrestriction 1 * a <= 2     // expected-error {{malformed}}
#pragma flowrestriction a + <= b       // expected-error {{malformed}}
#pragma flowrestriction a <= b <= c    // expected-error {{malformed}}
#pragma flowrestriction - 1 * a <= b   // expected-error {{malformed}}
#pragma flowrestriction a <= 2 * b - c // expected-error {{malformed}}
}

// expected-error@+1 {{malformed pragma; write 'entrypoint', with nothing after it}}
void _Pragma("entrypoint task")
task(void) {}

#endif
