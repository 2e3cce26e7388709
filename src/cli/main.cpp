#include <fcntl.h>
#include <unistd.h>

#include <initializer_list>

#include "cli/command_line.h"

int main(int argc, char** argv) {
  // The first file to be opened would otherwise take a closed stream's place, and its text. Output
  // to a closed one still fails.
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", stream == STDOUT_FILENO ? O_RDONLY : O_RDWR);
  }
  return chainsift::run_command_line(argc, argv);
}
