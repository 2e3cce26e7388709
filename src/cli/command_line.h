#pragma once

namespace chainsift {

// Returns the exit status: 0 done, 1 the input or the run failed, 2 the command line is wrong.
int run_command_line(int argc, const char* const* argv);

}  // namespace chainsift
