#include <fcntl.h>
#include <sys/auxv.h>
#include <unistd.h>

#include <cstdlib>
#include <initializer_list>

#include "cli/command_line.h"

int main(int argc, char** argv) {
  // The tree libraries spin at each barrier, and on a busy machine a long spin makes them 20 times
  // slower. OpenMP has read its settings before main, so the program starts again with this one.
  // A constructor runs too late for it, and libc undoes a setenv from .preinit_array.
  if (std::getenv("GOMP_SPINCOUNT") == nullptr && std::getenv("OMP_WAIT_POLICY") == nullptr &&
      setenv("GOMP_SPINCOUNT", "3000", 0) == 0) {
    execv(reinterpret_cast<const char*>(getauxval(AT_EXECFN)), argv);  // NOLINT: it is an address.
  }
  // The first file to be opened would otherwise take a closed stream's place, and its text. Output
  // to a closed one still fails.
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", stream == STDOUT_FILENO ? O_RDONLY : O_RDWR);
  }
  return chainsift::run_command_line(argc, argv);
}
