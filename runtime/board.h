/* What a board provides. semihost.c has all of it for a simulator or a
   debugger; a program replaces any part by defining it. */

#ifndef DSPC_RUNTIME_BOARD_H
#define DSPC_RUNTIME_BOARD_H

/* `stream` is 1 for stdout and 2 for stderr. */
void dspc_console_put(int stream, char c);

/* The next byte of stdin, or -1 at its end. Optional. */
int dspc_console_get(void);

/* Sets the arguments of main, and returns their count. Optional. */
int dspc_arguments(char ***argv);

_Noreturn void _exit(int status);

#endif
