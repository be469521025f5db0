// RUN: dspc -fsyntax-only -Xclang -verify %s
// RUN: dspc -fsyntax-only -Xclang -verify=broken -DBROKEN %s
// RUN: not dspc -O2 -c %s -o %t.o

#ifdef BROKEN

// The pragma is not blamed for a loop that did not parse.
void broken(void) {
#pragma dspc off
  while () // broken-error {{expected expression}}
    ;
}

#else

#pragma dspc on      // expected-error {{expected 'off' after '#pragma dspc'}}
#pragma dspc         // expected-error {{expected 'off' after '#pragma dspc'}}
#pragma dspc off now // expected-error {{extra tokens after '#pragma dspc off'}}

#pragma dspc off // expected-error {{must come right before a for, while or do loop, or a function definition}}
int variable;

#pragma dspc off // expected-error {{must come right before}}
void prototype(void);

struct Fields {
#pragma dspc off // expected-error {{must come right before}}
  int field;
};

void statements(int n) {
#pragma dspc off // expected-error {{must come right before}}
  n++;
#pragma dspc off // expected-error {{must come right before}}
  {
    while (n--)
      ;
#pragma dspc off // expected-error {{must come right before}}
  }
  while (n--)
    ;
  if (n)
    n++;
#pragma dspc off // expected-error {{must come right before}}
  else
    while (n--)
      ;
#pragma dspc off // expected-error {{must come right before}}
}

void last(void) {}

#pragma dspc off // expected-error {{must come right before}}

#endif
