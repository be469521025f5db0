/* The standard streams of picolibc, on the board's console. */

#include "board.h"

#include <stdio.h>

#pragma weak dspc_console_get

static int put_out(char c, FILE *file) {
  dspc_console_put(1, c);
  return (unsigned char)c;
}

static int put_error(char c, FILE *file) {
  dspc_console_put(2, c);
  return (unsigned char)c;
}

static int get(FILE *file) {
  int c = dspc_console_get ? dspc_console_get() : -1;
  return c < 0 ? _FDEV_EOF : c;
}

static FILE in = FDEV_SETUP_STREAM(NULL, get, NULL, _FDEV_SETUP_READ);
static FILE out = FDEV_SETUP_STREAM(put_out, NULL, NULL, _FDEV_SETUP_WRITE);
static FILE error = FDEV_SETUP_STREAM(put_error, NULL, NULL, _FDEV_SETUP_WRITE);

__attribute__((weak)) FILE *const stdin = &in;
__attribute__((weak)) FILE *const stdout = &out;
__attribute__((weak)) FILE *const stderr = &error;
