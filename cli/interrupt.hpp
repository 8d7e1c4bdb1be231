#pragma once

#include <string>

// An interrupt is Ctrl-C, SIGTERM or SIGHUP.

namespace krylith::cli {

/// From now on, one prints `last_words` on standard output and ends the program: there is nothing to save yet.
void exit_on_interrupt(std::string last_words);

/// From now on, one only makes `interrupted` true. The same again, a second later, still ends the program.
void defer_interrupt();

/// The same, so that no temporary file is left behind. But a pipe has none, and may never be read.
void defer_interrupt_to_write(const std::string& path);

bool interrupted();

}  // namespace krylith::cli
