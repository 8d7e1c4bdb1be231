#pragma once

#include <string>

namespace krylith::cli {

/// From now on, Ctrl-C prints `last_words` on standard output and ends the program: there is nothing to save yet.
void exit_on_interrupt(std::string last_words);

/// From now on, Ctrl-C only makes `interrupted` true.
void defer_interrupt();
bool interrupted();

}  // namespace krylith::cli
