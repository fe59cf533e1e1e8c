/* The subcommands. Each takes the command line from its own name on, and gives the exit status. */
#ifndef CLI_SUBCOMMANDS_H
#define CLI_SUBCOMMANDS_H

int command_check(int argc, char **argv);
int command_convert(int argc, char **argv);
int command_diff(int argc, char **argv);
int command_flame(int argc, char **argv);
int command_graph(int argc, char **argv);
int command_info(int argc, char **argv);
int command_record(int argc, char **argv);
int command_report(int argc, char **argv);
/* `tracemill INPUT...`, whose argv[0] is the program. */
int command_first_screen(int argc, char **argv);

#endif
