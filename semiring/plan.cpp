#include "krylith/semiring/plan.hpp"

#include <fmt/format.h>

#include <mutex>
#include <optional>

#include "core/checks.hpp"
#include "formats/structure_checks.hpp"
#include "krylith/detail/device_scope.hpp"
#include "krylith/error.hpp"
#include "semiring/stored.hpp"

namespace krylith::detail::semiring {

struct Plan::Impl {
  struct Source {
    AnyPattern A;
    Values values;
  };

  Impl(const AnyPattern& A, const Geometry& its_geometry, Stored layout)
      : exec(A.executor()),
        rows(A.rows),
        cols(A.cols),
        nnz(A.nnz()),
        geometry(its_geometry),
        stored(std::move(layout)) {}

  Executor exec;
  std::int64_t rows;
  std::int64_t cols;
  std::int64_t nnz;
  Geometry geometry;
  std::optional<Source> source;  ///< of a view
  Stored stored;
  std::mutex partials_mutex;

  void check_length(const char* name, std::int64_t size, std::int64_t needed, bool transposed) const {
    if (size == needed) return;
    throw InvalidArgument(fmt::format("{} has {} elements but A is {} x {}; {} needs {}", name, size, rows, cols,
                                      transposed ? "its transposed product" : "it", needed));
  }

  void check(const Call& call) const {
    const bool transposed = call.form.transposed;
    check_length("x", call.x_size, transposed ? rows : cols, transposed);
    check_length("y", call.y_size, transposed ? cols : rows, transposed);
    check_pointer(exec, "x", call.x, call.x_size, geometry.alignment);
    check_pointer(exec, "y", call.y, call.y_size, geometry.alignment);

    const auto x = reinterpret_cast<std::intptr_t>(call.x);
    const auto y = reinterpret_cast<std::intptr_t>(call.y);
    const int size = geometry.element_bytes;
    if (std::max(x, y) >= std::min(x + call.x_size * size, y + call.y_size * size)) return;
    throw InvalidArgument("x and y overlap in memory, but a product can't work in place; give y an array of its own");
  }
};

void on_device(const Executor& exec, const std::function<void()>& work) {
  const DeviceScope scope(exec.device());
  work();
}

Plan::Plan(std::shared_ptr<Impl> impl) : impl_(std::move(impl)) {}

Plan::Plan(const AnyPattern& A, const Values& values, const Geometry& geometry) {
  if (values.exec) {
    check_same_executor("values", *values.exec, "A", A.executor());
    check_same_size("values", values.count, "columns", A.nnz());
  }
  impl_ = std::make_shared<Impl>(A, geometry, cut_into_pieces(A, values, geometry));
  impl_->source = {A, values};
}

Plan Plan::packed() const {
  if (!impl_->source) return *this;
  const auto& [A, values] = *impl_->source;
  Stored stored = deal_into_lists(A, values, impl_->geometry);
  executor().synchronize();  // so that the caller may free A's arrays at once
  return Plan(std::make_shared<Impl>(A, impl_->geometry, std::move(stored)));
}

const Executor& Plan::executor() const { return impl_->exec; }
std::int64_t Plan::rows() const { return impl_->rows; }
std::int64_t Plan::cols() const { return impl_->cols; }
std::int64_t Plan::nnz() const { return impl_->nnz; }
std::int64_t Plan::bytes() const { return impl_->stored.bytes(); }
std::string Plan::describe() const { return impl_->stored.description; }

void Plan::run(const Call& call, const std::function<void(const Storage&)>& enqueue) const {
  impl_->check(call);
  const std::lock_guard lock(impl_->partials_mutex);
  on_device(executor(), [&] { enqueue(impl_->stored.storage); });
}

}  // namespace krylith::detail::semiring
