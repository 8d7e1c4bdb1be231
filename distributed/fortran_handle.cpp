#include <fmt/format.h>

#include "krylith/mpi.hpp"

namespace krylith::mpi {

MPI_Comm from_fortran(int handle) {
  int initialized = 0;
  int finalized = 0;
  MPI_Initialized(&initialized);
  MPI_Finalized(&finalized);
  if (initialized == 0 || finalized != 0) {
    throw InvalidArgument(
        "MPI isn't running; call this between MPI_Init and MPI_Finalize, with the MPI that Krylith was built with");
  }
  MPI_Comm comm = MPI_Comm_f2c(handle);
  // Open MPI gives a null pointer, and would abort at its first use.
  if (comm == MPI_Comm{})
    throw InvalidArgument(fmt::format("no communicator has the handle {}; was it freed?", handle));
  return comm;
}

}  // namespace krylith::mpi
