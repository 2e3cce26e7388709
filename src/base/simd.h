#pragma once

// Include before any Highway header. Each kernel is compiled once for every instruction set that
// is left on, so only those that pay are: AVX2, AVX-512 and the portable fallback.
#define HWY_DISABLED_TARGETS                                                                    \
  (HWY_SSE2 | HWY_SSSE3 | HWY_SSE4 | HWY_AVX3_DL | HWY_AVX3_ZEN4 | HWY_AVX3_SPR | HWY_AVX10_2 | \
   HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128)
