#include <sys/auxv.h>
#include <unistd.h>

#include <cstdlib>

#include "cli/command_line.h"

int main(int argc, char** argv) {
  // The tree libraries spin at each barrier, and on a busy machine a long spin makes them 20 times
  // slower. OpenMP has read its settings before main, so the program starts again with this one.
  // A constructor runs too late for it, and libc undoes a setenv from .preinit_array.
  if (std::getenv("GOMP_SPINCOUNT") == nullptr && std::getenv("OMP_WAIT_POLICY") == nullptr &&
      setenv("GOMP_SPINCOUNT", "3000", 0) == 0) {
    execv(reinterpret_cast<const char*>(getauxval(AT_EXECFN)), argv);  // NOLINT: it is an address.
  }
  return chainsift::run_command_line(argc, argv);
}
