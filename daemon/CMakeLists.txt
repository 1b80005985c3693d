tenon_program(tenon SOURCES main.cc DEPS daemon_cli)
