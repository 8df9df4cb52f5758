#define TABLE NUMBER_NEON
#include "kernel/number.inc"
