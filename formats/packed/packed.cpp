#include "krylith/packed.hpp"

#include <fmt/format.h>

#include <limits>

#include "core/instantiate.hpp"
#include "core/memory/host_memory.hpp"
#include "formats/packed/encoded.hpp"
#include "formats/packed/in_csr.hpp"
#include "formats/packed/in_tiles.hpp"
#include "krylith/detail/checksum.hpp"
#include "krylith/error.hpp"

namespace krylith {
namespace detail {
namespace {

using namespace packed;

/// Longer rows are left to CSR, which shares each among threads.
constexpr std::int64_t longest_mean_row = 1024;

/// With 32-bit indices where they will do.
AnyCsrPattern narrowest(const AnyCsrPattern& pattern) {
  const auto largest = [](const auto& typed) { return std::max({typed.rows, typed.cols, typed.nnz()}); };
  if (std::visit(largest, pattern) >= std::numeric_limits<std::int32_t>::max()) return pattern;
  return with_index_type<std::int32_t>(pattern);
}

void forget_symmetry(Sample& sample) {
  for (SampledEntry& entry : sample) entry.symmetric = entry.hermitian = false;
}

/// A new encoding with its values stored.
template <class Impl, class... Arguments>
std::shared_ptr<Impl> filled_in(const Arguments&... arguments) {
  auto packed = std::make_shared<Impl>(arguments...);
  packed->store();
  return packed;
}

struct PackingOptions {
  Room room = Room::as_needed;
  CsrValues csr_values = CsrValues::copied;
  Pairing pairing = Pairing::exact;
  bool only_diagonals = false;
};

/// A packed matrix, or why plain CSR is better.
template <Scalar T>
struct PackedOrReason {
  PackedPtr<Native<T>> packed;
  std::string reason = {};
};

template <Scalar T>
PackedOrReason<T> encode_hot_columns(const Sparse<T>& A, const CsrPattern32& pattern, CsrValues values) {
  if constexpr (has_cuda) {
    const std::int64_t room = A.executor().is_gpu() ? cuda::room_for_hot_columns<Native<T>>(A.executor()) : 0;
    if (const auto hot = find_hot_columns(pattern, room))
      return {filled_in<InHotCsr<Native<T>>>(A, pattern, values, *hot)};
  }
  return {nullptr, "no other encoding is cheaper, with its padding and the entries that it holds apart"};
}

template <Scalar T>
PackedOrReason<T> encode(const Sparse<T>& A, const AnyCsrPattern& any_pattern, PackingOptions options) {
  const auto* pattern = std::get_if<CsrPattern32>(&any_pattern);
  if (pattern == nullptr) return {nullptr, "the other encodings have 32-bit indices"};
  if (pattern->nnz() == 0) return {nullptr, "there are no entries"};
  if (pattern->nnz() > longest_mean_row * pattern->rows)
    return {nullptr, "the rows are so long that threads must share them"};

  const CanonicalPattern source(*pattern);
  Sample sample = take_sample(source, as_native(A.values().data()));
  const Prices prices{sizeof(T)};
  for (;; forget_symmetry(sample)) {
    const DiagonalPlan diagonals = plan_diagonals(source.pattern(), sample, prices);
    if (options.only_diagonals && !gain_much(diagonals, prices)) return {nullptr, "diagonals gain too little"};
    std::optional<Encoding> encoding;
    // Tiles take longer to build, and their product is further from the memory's speed.
    const double margin = A.executor().is_gpu() ? 1.12 : 1.3;
    const TilePlan tiles = plan_tiles(*pattern, sample, prices);
    const double in_csr = price_in_csr(*pattern, prices);
    if (!options.only_diagonals && tiles.price < in_csr) {
      encoding = choose_encoding(source, sample, diagonals, prices, std::min(margin * tiles.price, in_csr));
      if (const auto tiled = encoding ? nullptr : in_tiles(A, source, {tiles.mirror, options.pairing, options.room}))
        return {tiled};
    }
    if (!encoding) encoding = choose_encoding(source, sample, diagonals, prices, in_csr);
    if (!encoding) return encode_hot_columns(A, *pattern, options.csr_values);
    auto encoded = filled_in<Encoded<Native<T>>>(A, source, *encoding, options.room);
    // The sample may have missed the few entries that aren't symmetric, and whole diagonals may then be a poor choice.
    const double bytes_an_entry = static_cast<double>(encoded->bytes()) / static_cast<double>(pattern->nnz());
    if (!encoded->lost_its_mirror() || bytes_an_entry <= prices.unbeatable()) return {encoded};
  }
}

}  // namespace

template <class T>
std::string PackedImpl<T>::describe() const {
  const auto an_entry = [nnz = std::max<std::int64_t>(original().structure().nnz, 1)](std::int64_t bytes) {
    return static_cast<double>(bytes) / static_cast<double>(nnz);
  };
  return fmt::format("packed as {}: {:.2f} bytes an entry, from {:.2f} in {}, since {}", encoding(), an_entry(bytes()),
                     an_entry(original().bytes()), original().name(), reason());
}

template <class T>
const OperatorImpl<T>* PackedImpl<T>::for_apply() const {
  require_stored();
  return this;
}

template <class T>
const OperatorImpl<T>* PackedImpl<T>::in_form(Form form) const {
  require_stored();
  return with_host_memory("transposing a packed matrix", [&] {
    const std::lock_guard lock(forms_mutex_);
    FormCopy& copy = forms_[form.transposed][form.conjugated];
    if (!copy.csr) {
      const auto& twin = forms_[form.transposed][!form.conjugated].csr;
      const AnyCsrPattern entries = twin ? twin->pattern() : stored_pattern();
      copy.csr.emplace(form.transposed && !twin ? transposed(entries) : entries);
    }
    if (!copy.is_current) copy.csr->gather(stored_values(), form.conjugated);
    copy.is_current = true;
    return &copy.csr->matrix();
  });
}

template <class T>
void PackedImpl<T>::require_stored() const {
  if (checksum_) return;
  throw InvalidArgument("this packed matrix holds only some of its values, since refresh() failed; call it again");
}

template <class T>
void PackedImpl<T>::store() {
  checksum_.reset();
  for (auto& twins : forms_) twins[0].is_current = twins[1].is_current = false;
  store_values();
  checksum_ = checksum();
}

template <class T>
std::uint64_t PackedImpl<T>::checksum() const {
  return checksum_of(original().values());
}

template <Scalar T>
PackedPtr<Native<T>> pack_for_solver(const Sparse<T>& A, bool only_diagonals) {
  const PackingOptions options{Room::for_any_values, CsrValues::shared_if_in_order, Pairing::to_rounding,
                               only_diagonals};
  return with_host_memory("packing", [&] { return encode(A, narrowest(sparse_impl(A).pattern()), options).packed; });
}

template <Scalar T>
PackedPtr<Native<T>> pack_for_many_products(const Sparse<T>& A) {
  const bool is_small = A.nnz() < (A.executor().is_gpu() ? 4'000'000 : 200'000);
  return is_small || is_reference(A.executor()) || !has_room_to_pack(A) ? nullptr
                                                                        : pack_for_solver(A, /*only_diagonals=*/false);
}

std::uint64_t checksum(const Array<float>& words) { return checksum_of(words); }

PackedPtr<float> pack_diagonals(const Sparse<float>& A) {
  const PackedPtr<float> packed = encode(A, narrowest(sparse_impl(A).pattern()), {.only_diagonals = true}).packed;
  return packed && packed->as_diagonals() ? packed : nullptr;
}

}  // namespace detail

template <Scalar T>
Packed<T>::Packed(Impl impl) : Operator<T>(impl), impl_(std::move(impl)) {}

template <Scalar T>
std::int64_t Packed<T>::nnz() const {
  return impl_->original().structure().nnz;
}

template <Scalar T>
std::int64_t Packed<T>::bytes() const {
  return impl_->bytes();
}

template <Scalar T>
std::string Packed<T>::describe() const {
  return impl_->describe();
}

template <Scalar T>
Packed<T> pack(const Sparse<T>& A) {
  using namespace detail;
  return with_host_memory("packing", [&] {
    const AnyCsrPattern pattern = narrowest(sparse_impl(A).pattern());
    PackedOrReason<T> encoded = encode(A, pattern, {});
    if (!encoded.packed) encoded.packed = filled_in<InCsr<Native<T>>>(A, pattern, CsrValues::copied, encoded.reason);
    return Access::make<Packed<T>>(encoded.packed);
  });
}

#define KRYLITH_INSTANTIATE(T)                                                                    \
  template class detail::PackedImpl<detail::Native<T>>;                                           \
  template detail::PackedPtr<detail::Native<T>> detail::pack_for_solver(const Sparse<T>&, bool);  \
  template detail::PackedPtr<detail::Native<T>> detail::pack_for_many_products(const Sparse<T>&); \
  template class Packed<T>;                                                                       \
  template Packed<T> pack(const Sparse<T>&);
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith
