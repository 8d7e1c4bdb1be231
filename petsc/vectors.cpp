#include "vectors.hpp"

#include "errors.hpp"
#include "options.hpp"

namespace krylith::petsc {
namespace {

/// A vector's entries on the host, for as long as this lives.
template <class Entry, PetscErrorCode (*Get)(Vec, Entry**), PetscErrorCode (*Restore)(Vec, Entry**)>
class Entries {
 public:
  explicit Entries(Vec vector) : vector_(vector) {
    check(VecGetLocalSize(vector, &rows_));
    check(Get(vector, &data_));
  }
  Entries(const Entries&) = delete;
  ~Entries() { Restore(vector_, &data_); }

  Vector view() const {
    return Vector::view(executor().is_gpu() ? Executor::cpu() : executor(), data_, rows_, 1, {}, Validate::no);
  }

 private:
  Vec vector_;
  PetscInt rows_ = 0;
  Entry* data_ = nullptr;
};

using Readable = Entries<const PetscScalar, VecGetArrayRead, VecRestoreArrayRead>;
using Writable = Entries<PetscScalar, VecGetArray, VecRestoreArray>;

Vector on(const Executor& exec, const Vector& x) { return x.executor() == exec ? x : x.to(exec); }

}  // namespace

void transfer(const Vector& x, const Vector& y) { copy(on(y.executor(), x), y); }
void transfer(Vec x, const Vector& y) { transfer(Readable(x).view(), y); }
void transfer(const Vector& x, Vec y) { transfer(x, Writable(y).view()); }

void with_vectors(Vec x, Vec y, Start start, const std::function<void(const Vector&, const Vector&)>& work) {
  const Readable input(x);
  const Writable output(y);
  const Vector in_place = output.view();
  const bool is_staged = executor().is_gpu();
  const Vector result = is_staged && start != Start::from_y ? Vector::uninitialized(executor(), in_place.rows())
                                                            : on(executor(), in_place);
  if (start == Start::from_zero) fill(result, 0);
  work(on(executor(), input.view()), result);
  if (is_staged) transfer(result, in_place);
}

PetscReal norm(Vec x) {
  PetscReal value = 0;
  check(VecNorm(x, NORM_2, &value));
  return value;
}

}  // namespace krylith::petsc
