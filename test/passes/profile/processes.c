// Every call counts once: on threads, in a forked child and in another folder.
// RUN: rm -rf %t && mkdir -p %t/inner && cd %t
// RUN: dspc -O2 -pthread -fdspc-profile-generate=counts %s -o train && ./train
// RUN: dspc --print-profile=counts | FileCheck %s
// CHECK: in smooth: {{.*}} ms, 6003 calls
// CHECK: iterations of loop 'i': 64

// A loop may run before the C library is ready.
// RUN: dspc -O2 -pthread -static -fdspc-profile-generate=static %s -o train-static && ./train-static
// RUN: dspc --print-profile=static | FileCheck %s

// RUN: env DSPC_PROFILE=no/folder ./train 2>&1 | FileCheck %s --check-prefix=LOST
// LOST: dspc: cannot write the profile '{{.*}}no/folder': No such file

// RUN: not dspc -O2 -fdspc-profile-generate -fdspc-verify -c %s 2>&1 | FileCheck %s --check-prefix=BOTH
// RUN: not dspc -O2 -fdspc-profile-generate -fprofile-generate -c %s 2>&1 | FileCheck %s --check-prefix=BOTH
// BOTH: error: '-fdspc-profile-generate' cannot be combined with

#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

__attribute__((noinline)) void smooth(float *x, int n, int steps) {
  for (int i = 0; i < n; i++)
    for (int k = 0; k < steps; k++)
      x[i] = x[i] * 0.5F + 1;
}

static int sizes[4], count = 4;

static void first(void) {}

__attribute__((used)) static void (*choose(void))(void) {
  for (int i = 0; i < *(volatile int *)&count; i++)
    sizes[i] += i;
  return first;
}

void chosen(void) __attribute__((ifunc("choose")));

static void *work(void *calls) {
  float x[64] = {0};
  for (int call = 0; call < *(int *)calls; call++)
    smooth(x, 64, 20 + call % 50);
  return NULL;
}

int main(void) {
  int many = 3000, one = 1;
  pthread_t thread;
  chosen();
  pthread_create(&thread, NULL, work, &many);
  work(&many);
  pthread_join(thread, NULL);
  work(&one);
  if (chdir("inner") != 0)
    return 1;
  fork();
  work(&one);
  wait(NULL);
}
