/* element_study.h: what two runs of one case show of one number of a result. It is for
 * difference.c, which draws the conclusions. */
#ifndef WARPLINGS_ENGINE_ANALYSIS_ELEMENT_STUDY_H
#define WARPLINGS_ENGINE_ANALYSIS_ELEMENT_STUDY_H

#include "engine/analysis/difference.h"
#include "engine/analysis/origin.h"

/* Each try walks the graph or the log once. */
enum {
    STUDY_MOST_CELLS = 8,
    STUDY_MOST_TRIES = 256,
};

/* One number of a result, in both runs. */
struct element_study {
    const struct comparison_of_runs *runs;
    struct analysis_context *context; /* the own run's, as are the next two */
    struct arena *arena;
    const struct sim *sim;
    struct finding *finding;

    size_t buffer;
    const struct plan_buffer *result;
    uint64_t count, index;
    const struct type_field *field;
    const char *name;
    struct origin own, needed;
    const struct logged_access *store; /* the last to it, or NULL */
};

/* One number of an input. */
struct input_number {
    size_t buffer;
    uint64_t index;
    const struct type_field *field;
};

struct input_number study_input(const struct element_study *s, tag_t tag);
const char *study_name_input(const struct element_study *s, tag_t tag);
const char *study_name_cell(const struct element_study *s, uint64_t index);
const char *study_got(const struct element_study *s, uint64_t index);
const char *study_expected(const struct element_study *s, uint64_t index);
long double study_number(const struct element_study *s, const char *element);
/* Whether the own run's element `index` would be right as element `place`. */
bool study_fits_at(const struct element_study *s, uint64_t index, uint64_t place);
struct origin study_trace(const struct element_study *s, const struct compared_run *run,
                          uint64_t index);
const struct logged_access *study_last_store(const struct element_study *s,
                                             const struct compared_run *run, uint64_t index);
/* Whether a run's block, or if `by_thread` its very thread, loaded an input in the launch of
 * `like`.
 */
const struct logged_access *study_find_load(const struct element_study *s,
                                            const struct compared_run *run, tag_t tag,
                                            const struct logged_access *like, bool by_thread);
/* Those of `origin`, but for those of `except` if that is not NULL. NULL if there are none. */
const char *study_list_inputs(const struct element_study *s, const struct origin *origin,
                              const struct origin *except);
const char *study_show_inputs(const struct element_study *s);
/* The first input that `has` holds and `lacks` does not, in the buffer of `near` if that is not 0.
 * Where data chooses branches, an input that the lacking run looked at may have counted that way.
 */
tag_t study_first_surplus(const struct element_study *s, const struct origin *has,
                          const struct origin *lacks, tag_t near);
/* Two right kernels may get one value from different inputs. The right elements show if these do.
 */
bool study_is_comparable(const struct element_study *s);
/* The load by which an input reached the element. It is `direct` if no memory came between. */
const struct logged_access *study_load_of(const struct element_study *s, tag_t tag, bool *direct);
/* The last store of anything made from an input, if it is to no result and is never loaded; or the
 * first load of that, if no operation takes it. NULL too if the input did get into this element,
 * and was then overwritten. */
const struct logged_access *study_dead_end(const struct element_study *s, tag_t input);
/* The first load from an input's buffer, if one line makes them all. */
const struct logged_access *study_only_loader(const struct element_study *s, tag_t tag);
/* The first input that the reference loads and the own run does not, or 0. */
tag_t study_first_unread(const struct element_study *s);

#endif
