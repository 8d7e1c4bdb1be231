#pragma once

#include <stdexcept>

namespace krylith {

/// The base of everything that Krylith throws. A solve that doesn't converge is a `Result`, not an error.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Misuse: sizes that don't match, an operand on the wrong executor, an impossible option, a GPU that isn't there.
class InvalidArgument : public Error {
 public:
  using Error::Error;
};

/// A file that can't be opened, or whose content is wrong.
class FileError : public Error {
 public:
  using Error::Error;
};

/// A write that began and could not finish, as on a full disk.
class WriteError : public Error {
 public:
  using Error::Error;
};

/// A read or a write that its progress callback has stopped.
class Cancelled : public Error {
 public:
  using Error::Error;
};

/// The host or the device has too little memory left.
class OutOfMemory : public Error {
 public:
  using Error::Error;
};

/// A call to CUDA or cuSPARSE failed.
class DeviceError : public Error {
 public:
  using Error::Error;
};

/// Another MPI rank has thrown an exception that isn't Krylith's, or a call to MPI failed.
class RankError : public Error {
 public:
  using Error::Error;
};

}  // namespace krylith
