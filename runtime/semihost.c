/* The board's functions, served by a simulator or a debugger. This file is
   linked only if the program leaves the console or _exit to it. */

#include "board.h"

#include <limits.h>
#include <semihost.h>
#include <unistd.h>

extern char __heap_end[];

/* The console's handle for `mode`, opened on first use. */
static int console(int *handle, int mode) {
  if (*handle == 0)
    *handle = sys_semihost_open(":tt", mode);
  return *handle;
}

__attribute__((weak)) void dspc_console_put(int stream, char c) {
  static int handle;
  if (stream == 1)
    sys_semihost_putc(c, NULL);
  else
    sys_semihost_write(console(&handle, SH_OPEN_A), &c, 1);
}

__attribute__((weak)) int dspc_console_get(void) {
  static int handle;
  unsigned char c;
  return sys_semihost_read(console(&handle, SH_OPEN_R), &c, 1) == 0 ? c : -1;
}

/* Packs the words of `line` to its front, each with a NUL behind it. */
static int split(char *line, char **end) {
  int count = 0;
  char *to = line;
  while (*line) {
    if (*line == ' ') {
      ++line;
      continue;
    }
    for (bool is_quoted = false; *line && (is_quoted || *line != ' '); ++line)
      if (*line == '"')
        is_quoted = !is_quoted;
      else
        *to++ = *line == '\\' && line[1] ? *++line : *line;
    line += *line != 0;
    *to++ = 0;
    ++count;
  }
  *end = to;
  return count;
}

/* The line and the table take the start of the heap, so neither has a limit. */
__attribute__((weak)) int dspc_arguments(char ***argv) {
  char *line = sbrk(0), *end;
  size_t room = __heap_end - line;
  if (sys_semihost_get_cmdline(line, room < INT_MAX ? room : INT_MAX) != 0)
    return 0;
  int count = split(line, &end);
  size_t text = (end - line + 15) & ~15;
  if (sbrk(text + (count + 1) * sizeof(char *)) != line)
    return 0;
  char **table = *argv = (char **)(line + text);
  for (int i = 0; i < count; ++i)
    for (table[i] = line; *line++;)
      continue;
  table[count] = NULL;
  return count;
}

__attribute__((weak)) void _exit(int status) {
  sys_semihost_exit_extended(status);
}
