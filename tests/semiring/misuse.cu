// Each of these would give wrong answers, and so must not compile. CMakeLists.txt tries them one at a time.

#include "krylith/semiring.cuh"

namespace kl = krylith;

struct Pair {
  constexpr explicit Pair(int both = 0) : first(static_cast<float>(both)), second(first) {}
  float first;
  float second;
};

inline Pair operator+(Pair a, Pair /*b*/) { return a; }
inline Pair operator*(float /*a*/, Pair b) { return b; }
inline Pair operator-(float /*a*/, Pair b) { return b; }
constexpr bool operator<(Pair a, Pair b) { return a.first < b.first; }

struct HostTimes {
  float operator()(float a, float b) const { return a * b; }
};

void misuse(const kl::Pattern<>& A, const kl::Array<float>& values) {
#if defined(HostOperator)
  const kl::PatternProduct<Pair> product(A);
#elif defined(HostMultiplication)
  const kl::SemiringProduct<Pair, kl::minimum, std::multiplies<>, float> product(A, values, Pair(1000));
#elif defined(HostSubtraction)
  const kl::SemiringProduct<Pair, kl::minimum, std::minus<>, float> product(A, values, Pair(1000));
#elif defined(HostWords)
  const kl::SemiringProduct<float, std::plus<>, kl::wordwise<HostTimes> > product(A, values);
#elif defined(BoolOfAllBits)
  const kl::PatternProduct<std::array<bool, 2>, kl::wordwise<std::bit_and<> > > product(A);
#elif defined(UnknownWords)
  const kl::PatternProduct<Pair, kl::wordwise<std::plus<> > > product(A);
#elif defined(UnknownIdentity)
  const kl::PatternProduct<Pair, kl::minimum> product(A);
#elif defined(TransposedFloats)
  kl::PatternProduct<float>(A).apply_transposed({}, {});
#endif
}
