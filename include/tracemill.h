#ifndef TRACEMILL_H
#define TRACEMILL_H
#endif
