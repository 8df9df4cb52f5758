#define TABLE LANE_AVX512
#include "kernel/lane_x86.inc"
