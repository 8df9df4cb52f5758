#define TABLE KEY_AVX512
#include "kernel/key_x86.inc"
