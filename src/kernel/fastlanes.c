/* On AArch64 these vectors are NEON's, so that level has no file of its own. */
#define TABLE FASTLANES_PORTABLE
#define STRIP_BYTES 16
#include "kernel/fastlanes.inc"
