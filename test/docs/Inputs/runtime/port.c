// A port that brings only DMA: the shipped one that copies.
#include "runtime/dma-copy.c"
