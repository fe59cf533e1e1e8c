#include "formats/perfetto/trace.h"
void note_session_losses(struct trace *trace)
{
    (void)trace;
}
