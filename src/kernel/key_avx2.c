#define TABLE KEY_AVX2
#include "kernel/key_x86.inc"
