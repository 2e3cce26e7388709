// Arithmetic on one vector of floats. Highway includes this once for each instruction set.
#if defined(CHAINSIFT_NN_LANES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef CHAINSIFT_NN_LANES_INL_H
#undef CHAINSIFT_NN_LANES_INL_H
#else
#define CHAINSIFT_NN_LANES_INL_H
#endif

#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace chainsift::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::ScalableTag<float>;
using Lanes = hn::Vec<Tag>;

HWY_INLINE Lanes all(float value) { return hn::Set(Tag(), value); }

// Clamped, since subnormal results are slow and infinite ones spread.
HWY_INLINE Lanes exp_of(Lanes x) { return hn::Exp(Tag(), hn::Clamp(x, all(-40), all(40))); }
HWY_INLINE Lanes sigmoid_of(Lanes x) { return all(1) / (all(1) + exp_of(hn::Neg(x))); }
HWY_INLINE Lanes tanh_of(Lanes x) { return hn::MulSub(all(2), sigmoid_of(x + x), all(1)); }

}  // namespace chainsift::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
