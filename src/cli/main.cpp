#include "cli/command_line.h"

int main(int argc, char** argv) { return chainsift::run_command_line(argc, argv); }
