filter: filter.c
