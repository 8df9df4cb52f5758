#define TABLE LANE_AVX2
#include "kernel/lane_x86.inc"
