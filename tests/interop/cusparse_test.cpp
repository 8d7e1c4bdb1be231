#include "krylith/cusparse.hpp"

#include "support/errors.hpp"
#include "support/matrices.hpp"
#include "support/typed_test.hpp"

// A descriptor only holds pointers, so views of one are tested on every executor.

namespace krylith::test {
namespace {

const Matrix original = from_rows({{1, 0, 2}, {0, 3, 4}, {5, 0, 0}});

/// Destroys the descriptor that is created in it.
struct Slot {
  cusparseSpMatDescr_t descriptor = nullptr;

  ~Slot() { cusparseDestroySpMat(descriptor); }
};

void* raw(const auto& array) { return detail::untyped(array); }

EXECUTOR_TEST(Cusparse, CsrIsViewed) {
  const auto A = csr<double, std::int64_t>(exec, original);
  const auto describe = [&](Slot& slot, std::int64_t nnz) {
    cusparseCreateCsr(&slot.descriptor, 3, 3, nnz, raw(A.row_offsets()), raw(A.columns()), raw(A.values()),
                      CUSPARSE_INDEX_64I, CUSPARSE_INDEX_64I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F);
    return slot.descriptor;
  };
  Slot right;
  const auto view = view_cusparse_csr<double, std::int64_t>(exec, describe(right, 5));
  EXPECT_TRUE(same_arrays(arrays_of(view), original));
  EXPECT_EQ(view.values().data(), A.values().data());
  EXPECT_FALSE(view.values().read_only());
  EXPECT_TRUE((
      view_cusparse_csr<double, std::int64_t>(exec, cusparseConstSpMatDescr_t{right.descriptor}).values().read_only()));

  Slot too_short;
  EXPECT_ERROR((view_cusparse_csr<double, std::int64_t>(exec, describe(too_short, 4))), InvalidArgument,
               "has 4 entries");
  EXPECT_ERROR((view_cusparse_csr<float, std::int64_t>(exec, right.descriptor)), InvalidArgument,
               "holds double, but float");
  EXPECT_ERROR(view_cusparse_csr<double>(exec, right.descriptor), InvalidArgument, "std::int64_t");
  EXPECT_ERROR(view_cusparse_coo<double>(exec, right.descriptor), InvalidArgument, "use view_cusparse_csr");
  EXPECT_ERROR(view_cusparse_coo<double>(exec, cusparseSpMatDescr_t{}), InvalidArgument, "null");
}

TEST(Cusparse, NamesTheIndexTypeThatItFound) {
  const auto A = csr<double>(Executor::cpu(), original);
  Slot slot;
  cusparseCreateCsr(&slot.descriptor, 3, 3, 5, raw(A.row_offsets()), raw(A.columns()), raw(A.values()),
                    CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F);
  EXPECT_ERROR((view_cusparse_csr<double, std::int64_t>(A.executor(), slot.descriptor)), InvalidArgument,
               "std::int32_t");
}

EXECUTOR_TEST(Cusparse, OneBasedCooIsViewed) {
  const auto rows = Array<int>::from_vector(exec, {1, 1, 2, 2, 3});
  const auto columns = Array<int>::from_vector(exec, {1, 3, 2, 3, 1});
  const auto values = Array<float>::from_vector(exec, {1, 2, 3, 4, 5});
  Slot slot;
  cusparseCreateCoo(&slot.descriptor, 3, 3, 5, raw(rows), raw(columns), raw(values), CUSPARSE_INDEX_32I,
                    CUSPARSE_INDEX_BASE_ONE, CUDA_R_32F);
  const auto view = view_cusparse_coo<float>(exec, slot.descriptor);
  EXPECT_TRUE(same_arrays(arrays_of(to_csr(view)), original));
  EXPECT_EQ(view.values().data(), values.data()) << "only the indices may be copied";
}

EXECUTOR_TEST(Cusparse, BsrIsViewedWithItsIndicesPassedAgain) {
  const BsrOptions options{.block_size = 2, .order = BlockOrder::column_major};
  const auto A = to_bsr(csr<double>(exec, original), options);
  Slot slot;
  cusparseCreateBsr(&slot.descriptor, 2, 2, 3, 2, 2, raw(A.block_offsets()), raw(A.block_columns()), raw(A.values()),
                    CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F, CUSPARSE_ORDER_COL);
  const auto view = [&](int block) {
    return view_cusparse_bsr<double>(exec, slot.descriptor, A.block_offsets().data(), A.block_columns().data(), block,
                                     CUSPARSE_ORDER_COL);
  };
  const auto y = Dense<double>::zeros(exec, 4);
  view(2).apply(dense<double>(exec, {1, 2, 3, 4}), y);
  EXPECT_TRUE(holds(y, {7, 18, 5, 0}));
  EXPECT_ERROR(view(3), InvalidArgument, "doesn't divide");
}

TEST(Cusparse, RefusesWhatItCouldNotMultiply) {
  const auto A = csr<double>(Executor::cpu(), original);
  EXPECT_ERROR(to_cusparse(A), InvalidArgument, "on a GPU");
  EXPECT_ERROR(to_cusparse(to_sell(A, {.sort_window = 2})), InvalidArgument, "sort_window");
  EXPECT_ERROR(to_cusparse(Coo<double>::from_vectors(A.executor(), 2, 2, {1, 0}, {0, 0}, {1, 1})), InvalidArgument,
               "to_coo");
  EXPECT_ERROR(to_cusparse(Coo<double>::from_vectors(A.executor(), 1, 1, {0, 0}, {0, 0}, {1, 1})), InvalidArgument,
               "repeated entries");
}

/// cusparseSpMV's A x, with x padded by zeros.
template <class T>
Numbers their_product(const CusparseMatrix& A, Numbers numbers) {
  const Executor exec = Executor::cuda();
  numbers.resize(A.cols());
  auto x = dense<T>(exec, numbers);
  auto y = Dense<T>::zeros(exec, A.rows());
  constexpr cudaDataType type = detail::cusparse_value_type<T>;
  alignas(16) const T factors[] = {1, 0};
  cusparseHandle_t handle = nullptr;
  cusparseDnVecDescr_t from = nullptr;
  cusparseDnVecDescr_t to = nullptr;
  cusparseCreate(&handle);
  cusparseCreateDnVec(&from, A.cols(), x.data(), type);
  cusparseCreateDnVec(&to, A.rows(), y.data(), type);
  const auto call = [&](auto function, auto last) {
    EXPECT_EQ(function(handle, CUSPARSE_OPERATION_NON_TRANSPOSE, &factors[0], A.get(), from, &factors[1], to, type,
                       CUSPARSE_SPMV_ALG_DEFAULT, last),
              CUSPARSE_STATUS_SUCCESS);
  };
  std::size_t bytes = 0;
  call(cusparseSpMV_bufferSize, &bytes);
  auto buffer = Array<std::byte>::uninitialized(exec, static_cast<std::int64_t>(bytes));
  call(cusparseSpMV, buffer.data());
  Numbers product = numbers_in(y);
  cusparseDestroyDnVec(from);
  cusparseDestroyDnVec(to);
  cusparseDestroy(handle);
  return product;
}

template <class T>
void check_their_products() {
  Matrix matrix = diffusion(7);
  matrix.values = small_integers(std::ssize(matrix.values), 1);
  const Numbers x = small_integers(matrix.cols, 2);
  Numbers expected = reference_product<T>(matrix, x);
  const auto A = csr<T>(Executor::cuda(), matrix);
  // The temporaries live on in their descriptors.
  for (const CusparseMatrix& theirs :
       {to_cusparse(A), to_cusparse(to_csr<std::int64_t>(A)), to_cusparse(to_coo(A)), to_cusparse(to_sell(A))}) {
    EXPECT_TRUE(match(their_product<T>(theirs, x), expected));
  }
  expected.resize(51);
  for (const BlockOrder order : {BlockOrder::row_major, BlockOrder::column_major}) {
    EXPECT_TRUE(match(their_product<T>(to_cusparse(to_bsr(A, {.block_size = 3, .order = order})), x), expected));
  }
}

TEST(Cusparse, MultipliesOurMatrices) {
  SKIP_WITHOUT_GPU();
  check_their_products<double>();
  check_their_products<std::complex<float>>();
}

}  // namespace
}  // namespace krylith::test
