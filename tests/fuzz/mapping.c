/* R8 and ProGuard mappings, applied to frames and slices that are named after their methods. */
#include "base/text.h"
#include "symbols/java/deobfuscate.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

enum { MOST_METHODS = 64 };

/* Adds the method in several spellings, and returns the node of the one that has a line. */
static node_id add_frames(struct profile *profile, node_id caller, struct span class_name,
                          const struct mapped_method *method)
{
    struct text name = {0};
    text_printf(&name, "%.*s.%.*s", SPAN_ARGS(class_name), SPAN_ARGS(method->new_name));
    const struct function functions[] = {
        {.name = text_string(&name), .kind = FUNCTION_SLICE},
        {.name = text_string(&name), .kind = FUNCTION_JAVA, .signature = "(La/b;)V"},
        {.name = text_string(&name), .kind = FUNCTION_JAVA},
    };
    node_id node = 0;
    for (size_t i = 0; i < COUNT_OF(functions); i++) {
        struct frame frame = {profile_function(profile, functions[i]),
                              .line = i + 1 == COUNT_OF(functions) ? method->new_lines.last : 0};
        node = tree_child(profile, caller, profile_frame(profile, frame));
    }
    text_free(&name);
    return node;
}

/* The first method of each class calls all those of the next. */
static void add_methods(struct profile *profile, const struct r8_mapping *mapping)
{
    profile_add_metric(profile, (struct metric){METRIC_SAMPLES, UNIT_SAMPLES, ACCURACY_SAMPLED});
    thread_id thread = profile_add_thread(profile, NO_TASK_ID, NO_TASK_ID);
    node_id latest = thread_at(profile, thread)->root;
    for (uint32_t number = 1; number <= mapping->classes.count; number++) {
        struct mapped_class *owner = &mapping->classes.items[number - 1];
        node_id caller = latest;
        mapped_class_read(owner);
        for (size_t i = MIN_OF(owner->methods.count, (size_t)MOST_METHODS); i-- > 0;)
            latest = add_frames(profile, caller, interner_get(&mapping->new_names, number),
                                &owner->methods.items[i]);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct input input;
    struct r8_mapping mapping;
    struct error error = {0};
    struct profile *profile = profile_new("input", NULL);
    input_open_memory(&input, "input", (struct span){(const char *)data, size});
    if (mapping_read(&mapping, &input, &error) && profile) {
        add_methods(profile, &mapping);
        deobfuscate(profile, &(mapping_list){&mapping, 1, 1});
    }
    mapping_free(&mapping);
    input_close(&input);
    profile_free(profile);
    return 0;
}
