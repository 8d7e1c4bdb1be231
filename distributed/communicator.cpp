#include "distributed/communicator.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <numeric>
#include <utility>

#include "core/cpu/memory_budget.hpp"
#include "distributed/failure.hpp"
#include "krylith/error.hpp"

namespace krylith::detail::distributed {
namespace {

constexpr int data_tag = 0;
constexpr int notice_tag = 1;

void check_mpi(int code) {
  if (code == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  MPI_Error_string(code, text.data(), &length);
  throw RankError(fmt::format("MPI failed: {}", text.data()));
}

bool is_running() {
  int initialized = 0;
  int finalized = 0;
  MPI_Initialized(&initialized);
  MPI_Finalized(&finalized);
  return initialized != 0 && finalized == 0;
}

void require_running() {
  if (!is_running()) throw InvalidArgument("MPI isn't running; use krylith::mpi between MPI_Init and MPI_Finalize");
}

/// The key under which a caller's communicator holds ours, until it is freed.
int attribute_key() {
  static const int key = [] {
    const auto release = [](MPI_Comm /*comm*/, int /*key*/, void* held, void* /*state*/) {
      delete static_cast<std::shared_ptr<Communicator>*>(held);
      return MPI_SUCCESS;
    };
    int made = MPI_KEYVAL_INVALID;
    check_mpi(MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, release, &made, nullptr));
    return made;
  }();
  return key;
}

/// MPI counts in int.
template <class Visit>
void for_each_piece(std::span<const Message> messages, const Visit& visit) {
  constexpr std::size_t longest = 1 << 30;
  for (const auto& [peer, data, bytes] : messages) {
    for (std::size_t first = 0; first < bytes; first += longest)
      visit(peer, static_cast<std::byte*>(data) + first, static_cast<int>(std::min(longest, bytes - first)));
  }
}

bool are_complete(std::vector<MPI_Request>& requests) {
  int complete = 0;
  check_mpi(MPI_Testall(static_cast<int>(requests.size()), requests.data(), &complete, MPI_STATUSES_IGNORE));
  if (complete != 0) requests.clear();
  return complete != 0;
}

}  // namespace

std::shared_ptr<Communicator> Communicator::of(MPI_Comm comm) {
  require_running();
  if (comm == MPI_COMM_NULL) throw InvalidArgument("the communicator is MPI_COMM_NULL; pass one that holds this rank");
  std::shared_ptr<Communicator>* held = nullptr;
  int found = 0;
  check_mpi(MPI_Comm_get_attr(comm, attribute_key(), static_cast<void*>(&held), &found));
  if (found == 0) {
    held = new std::shared_ptr(std::make_shared<Communicator>(comm));
    check_mpi(MPI_Comm_set_attr(comm, attribute_key(), held));
  }
  return *held;
}

Communicator::Communicator(MPI_Comm comm) {
  check_mpi(MPI_Comm_dup(comm, &comm_));
  check_mpi(MPI_Comm_set_errhandler(comm_, MPI_ERRORS_RETURN));
  check_mpi(MPI_Comm_rank(comm_, &rank_));
  check_mpi(MPI_Comm_size(comm_, &size_));

  MPI_Comm node = MPI_COMM_NULL;
  check_mpi(MPI_Comm_split_type(comm_, MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &node));
  check_mpi(MPI_Comm_rank(node, &rank_on_node_));
  check_mpi(MPI_Comm_size(node, &size_of_node_));
  check_mpi(MPI_Comm_free(&node));
  cpu::share_memory_among(size_of_node_);

  sent_to_.resize(size_);
  counts_.resize(size_);
  places_.resize(size_);
}

// A matrix in `main` outlives MPI_Finalize.
Communicator::~Communicator() {
  if (is_running()) MPI_Comm_free(&comm_);
}

bool Communicator::all_reduce(std::span<double> terms, bool has_failed) {
  std::array<double, widest + 1> packet{};
  std::ranges::copy(terms, packet.begin());
  packet.back() = has_failed ? 1 : 0;
  check_mpi(MPI_Allreduce(MPI_IN_PLACE, packet.data(), packet.size(), MPI_DOUBLE, MPI_SUM, comm_));
  std::copy_n(packet.begin(), terms.size(), terms.begin());
  return packet.back() > 0;
}

void Communicator::sum(std::span<double> terms) {
  if (!failure_ && all_reduce(terms, /*has_failed=*/false)) recover(nullptr);
  if (failure_) std::rethrow_exception(failure_);
}

// Ranks synchronise on the way in and out, so that a failure finds them all at the same depth, with the same handlers.
void Communicator::together(const std::function<void()>& work) {
  require_running();
  if (depth_ > 0) sum({});
  ++depth_;
  try {
    work();
    sum({});
  } catch (...) {
    if (!failure_) report_failure(std::current_exception());
  }
  --depth_;
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

// In the other collective calls, nothing that can throw stands between the all-reduce and the call.

double Communicator::largest(double value) {
  sum({});
  check_mpi(MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_MAX, comm_));
  return value;
}

std::vector<std::int64_t> Communicator::all_to_all(const std::vector<std::int64_t>& for_ranks) {
  std::vector<std::int64_t> from_ranks(size_);
  sum({});
  check_mpi(MPI_Alltoall(for_ranks.data(), 1, MPI_INT64_T, from_ranks.data(), 1, MPI_INT64_T, comm_));
  return from_ranks;
}

void Communicator::all_gather_in_place(void* all, std::size_t element_size, std::span<const std::int64_t> starts) {
  if (starts.back() * element_size > std::numeric_limits<int>::max())
    throw OutOfMemory(fmt::format("can't give every rank a copy of {} bytes", starts.back() * element_size));
  for (int r = 0; r < size_; ++r) {
    places_[r] = static_cast<int>(starts[r] * element_size);
    counts_[r] = static_cast<int>(starts[r + 1] * element_size) - places_[r];
  }
  sum({});
  check_mpi(MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_BYTE, all, counts_.data(), places_.data(), MPI_BYTE, comm_));
}

std::vector<std::string> Communicator::collect(std::string_view text) {
  sum({});
  std::string all = room_for_texts(text);
  sum({});
  return gather_texts(text, std::move(all));
}

std::string Communicator::room_for_texts(std::string_view own) {
  const auto length = static_cast<int>(own.size());
  check_mpi(MPI_Allgather(&length, 1, MPI_INT, counts_.data(), 1, MPI_INT, comm_));
  std::exclusive_scan(counts_.begin(), counts_.end(), places_.begin(), 0);
  std::string all(places_.back() + counts_.back(), ' ');
  return all;
}

std::vector<std::string> Communicator::gather_texts(std::string_view own, std::string all) {
  check_mpi(MPI_Allgatherv(own.data(), counts_[rank_], MPI_CHAR, all.data(), counts_.data(), places_.data(), MPI_CHAR,
                           comm_));
  std::vector<std::string> texts(size_);
  for (int r = 0; r < size_; ++r) texts[r] = all.substr(places_[r], counts_[r]);
  return texts;
}

// It recovers before it unwinds, since the messages' memory may go then.
void Communicator::exchange(std::span<const Message> sends, std::span<const Message> receives,
                            const std::function<void()>& meanwhile) {
  if (failure_) std::rethrow_exception(failure_);
  try {
    for_each_piece(receives, [&](int peer, void* data, int bytes) {
      check_mpi(MPI_Irecv(data, bytes, MPI_BYTE, peer, data_tag, comm_, &receives_.emplace_back(MPI_REQUEST_NULL)));
      ++received_;
    });
    for_each_piece(sends, [&](int peer, void* data, int bytes) { post(peer, data_tag, data, bytes); });
    if (meanwhile) meanwhile();
    if (await_messages()) return;
  } catch (...) {
    report_failure(std::current_exception());
  }
  if (!failure_) report_failure(nullptr);
  std::rethrow_exception(failure_);
}

void Communicator::post(int peer, int tag, void* data, int bytes) {
  check_mpi(MPI_Isend(data, bytes, MPI_BYTE, peer, tag, comm_, &sends_.emplace_back(MPI_REQUEST_NULL)));
  ++sent_to_[peer];
}

bool Communicator::await_messages() {
  int has_notice = 0;
  while (has_notice == 0) {
    if (are_complete(receives_) && are_complete(sends_)) return true;
    check_mpi(MPI_Iprobe(MPI_ANY_SOURCE, notice_tag, comm_, &has_notice, MPI_STATUS_IGNORE));
  }
  return false;
}

void Communicator::report_failure(const std::exception_ptr& own) {
  for (int peer = 0; own && peer < size_; ++peer) post(peer, notice_tag, nullptr, 0);
  all_reduce({}, /*has_failed=*/true);
  recover(own);
}

void Communicator::recover(const std::exception_ptr& own) {
  drain();
  const std::string code = encoded(own);
  failure_ = agreed_exception(gather_texts(code, room_for_texts(code)), own);
}

/// Takes every message that is still on its way, so that none meets a later receive.
void Communicator::drain() {
  for (MPI_Request& request : receives_) {
    if (request == MPI_REQUEST_NULL) continue;
    MPI_Status status;
    int cancelled = 0;
    check_mpi(MPI_Cancel(&request));
    check_mpi(MPI_Wait(&request, &status));
    check_mpi(MPI_Test_cancelled(&status, &cancelled));
    received_ -= cancelled != 0 ? 1 : 0;
  }
  receives_.clear();

  std::int64_t sent_here = 0;
  check_mpi(MPI_Reduce_scatter_block(sent_to_.data(), &sent_here, 1, MPI_INT64_T, MPI_SUM, comm_));
  for (; received_ < sent_here; ++received_) {
    MPI_Message message = MPI_MESSAGE_NULL;
    MPI_Status status;
    int bytes = 0;
    check_mpi(MPI_Mprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, comm_, &message, &status));
    check_mpi(MPI_Get_count(&status, MPI_BYTE, &bytes));
    check_mpi(MPI_Mrecv(std::vector<std::byte>(bytes).data(), bytes, MPI_BYTE, &message, MPI_STATUS_IGNORE));
  }
  check_mpi(MPI_Waitall(static_cast<int>(sends_.size()), sends_.data(), MPI_STATUSES_IGNORE));
  sends_.clear();
}

}  // namespace krylith::detail::distributed
