#include "daemon/cli/command_line.h"

int main(int argc, char** argv) { return static_cast<int>(tenon::cli::Main(argc, argv)); }
