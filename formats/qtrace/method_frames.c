/* Makes the frame of each Java method once, and notices lists from another build. */
#include "formats/qtrace/method_frames.h"

static frame_id frame_for(struct profile *profile, struct java_place place)
{
    const struct dex_method *method = place.method;
    module_id module =
        profile_module(profile, *place.archive->path ? place.archive->path : "[dex]", NULL);
    if (module != 0 && !place.archive->methods)
        module_at(profile, module)->diagnosis =
            profile_string(profile, text_span(&place.archive->diagnosis));
    function_id function =
        method ? profile_function(profile, (struct function){.name = method->name,
                                                             .signature = method->signature,
                                                             .module = module,
                                                             .kind = FUNCTION_JAVA,
                                                             .address = method->offset,
                                                             .file = method->file,
                                                             .line = method->line})
               : profile_unnamed_function(profile, module, place.offset, FUNCTION_JAVA);
    /* Only entries are recorded, so a method's first line stands for all of it. */
    return profile_frame(profile, (struct frame){.function = function,
                                                 .file = method ? method->file : NULL,
                                                 .line = method ? method->line : 0});
}

frame_id method_frame(struct method_frames *frames, const struct guest_address_space *space,
                      uint32_t address)
{
    const struct guest_mapping *mapping = space_mapping_at(space, address);
    uint64_t key = map_pair(mapping ? mapping->number : 0, address);
    frame_id frame = map_get(&frames->known, key);
    struct java_place place;
    if (frame == 0 && java_place_of(&frames->java, space, address, &place)) {
        /* A record gives the very start of a method, so any other name is from another build. */
        if (place.archive->methods && !(place.method && place.method->offset == place.offset)) {
            place.method = NULL;
            frames->mismatch_path =
                frames->mismatch_count++ ? frames->mismatch_path : place.archive->path;
        }
        frame = frame_for(frames->profile, place);
        profile_check(frames->profile, frame != 0 && map_put(&frames->known, key, frame));
    }
    error_forward(&frames->profile->failure, &frames->java.failure);
    return frame;
}

void method_frames_list(struct method_frames *frames)
{
    struct profile *profile = frames->profile;
    for (size_t i = 0; i < frames->java.archives.count; i++) {
        const struct java_archive *archive = &frames->java.archives.items[i];
        for (size_t j = 0; archive->methods && j < archive->methods->count; j++) {
            frame_id frame =
                frame_for(profile, (struct java_place){archive, 0, &archive->methods->items[j]});
            profile_check(profile, ARRAY_PUSH(&profile->code.functions, frame));
        }
    }
}

void method_frames_free(struct method_frames *frames)
{
    java_methods_free(&frames->java);
    map_free(&frames->known);
}
