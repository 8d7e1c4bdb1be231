#include "krylith/sparse.hpp"

#include "core/instantiate.hpp"
#include "core/loops/indices.hpp"
#include "formats/through_csr.hpp"

namespace krylith {
namespace detail {

std::int64_t Structure::idle_bytes() const {
  const std::int64_t words = (entry_bits ? entry_bits->size() : 0) + (row_indices ? row_indices->size() : 0);
  return words * std::int64_t{sizeof(std::int32_t)};
}

std::int64_t Structure::bytes() const { return idle_bytes() + bytes_in(indices); }

template <class T>
const OperatorImpl<T>* SparseImpl<T>::in_form(Form form) const {
  const std::lock_guard lock(forms_mutex_);
  auto& kept = forms_[form.transposed][form.conjugated];
  if (kept) return kept.get();

  const auto& twin = forms_[form.transposed][!form.conjugated];
  AnyCsrPattern entries = twin ? twin->pattern() : pattern();
  if (form.transposed && !twin) entries = transposed(entries);
  Structure structure = structure_;
  if (form.transposed) std::swap(structure.rows, structure.cols);
  kept = make_through_csr(std::move(structure), values_, entries, form.conjugated);
  return kept.get();
}

}  // namespace detail

template <Scalar T>
Sparse<T>::Sparse(Impl impl) : Operator<T>(impl), impl_(std::move(impl)) {}

template <Scalar T>
Format Sparse<T>::format() const {
  return impl_->structure().format;
}

template <Scalar T>
std::int64_t Sparse<T>::nnz() const {
  return impl_->structure().nnz;
}

template <Scalar T>
std::int64_t Sparse<T>::bytes() const {
  return impl_->bytes();
}

template <Scalar T>
const Array<T>& Sparse<T>::values() const {
  return impl_->values();
}

template <Scalar T>
Array<T> Sparse<T>::values() {
  return impl_->values();
}

template <Scalar T>
std::string Sparse<T>::describe() const {
  return impl_->structure().description;
}

#define KRYLITH_INSTANTIATE(T)                          \
  template class detail::SparseImpl<detail::Native<T>>; \
  template class Sparse<T>;
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith
