#include "kernel/unpack.inc"
#include "kernel/unpack_x86.inc"

const UnpackKernels UNPACK_AVX2 = {bits,        highest,    look_up_each,
                                   spread_each, interleave, unpack_snappy};
