/* api.h: what answers each route. routes.c has the table, and docs/serve.md the JSON. */
#ifndef WARPLINGS_WEB_API_H
#define WARPLINGS_WEB_API_H

#include "base/say.h"
#include "course/grade/verdict.h"
#include "course/measure/inspect.h"
#include "web/request.h"

/* What a student is told instead of the cause, which may quote a hidden case. */
#define LESSON_IS_BROKEN SAY_LATER("This lesson cannot be opened. Tell your instructor.")

/* api_work.c: the working copy, and where the user left off. */
void api_session(struct request *request, struct reply *reply);
void api_put_place(struct request *request, struct reply *reply);
void api_get_file(struct request *request, struct reply *reply);
void api_put_file(struct request *request, struct reply *reply);
void api_versions(struct request *request, struct reply *reply);
void api_version(struct request *request, struct reply *reply);
void api_reset(struct request *request, struct reply *reply);
/* The text that the page shows, so that lines agree. An instructor's visit makes no file. */
enum status work_load(struct request *request, const struct source **out);
/* A file of the workspace's .warplings/, which the caller releases; NULL if it cannot be read. */
json_t *state_read(struct arena *arena, const struct course *course, const char *name);

/* api_study.c: the lessons, and help with them. */
void api_status(struct request *request, struct reply *reply);
void api_lesson(struct request *request, struct reply *reply);
void api_readings(struct request *request, struct reply *reply);
void api_reading(struct request *request, struct reply *reply);
void api_hint(struct request *request, struct reply *reply);
void api_quiz(struct request *request, struct reply *reply);
void api_solution(struct request *request, struct reply *reply);
/* The request's lesson as `status` lists it, for a small share of the cost of all of them. */
json_t *lesson_standing_json(const struct request *request);

/* api_run.c: what compiles the user's file. */
void api_check(struct request *request, struct reply *reply);
void api_ask(struct request *request, struct reply *reply);
/* Sends its replies itself, and returns only if it cannot open or the server has gone. */
void api_debug(struct request *request, struct reply *reply);

/* api_example.c: the kernels that a lesson's text invites the reader to run. */
void api_example(struct request *request, struct reply *reply);
enum status example_read(struct request *request, uint64_t number, struct inspect_request *out);

/* api_class.c: the instructor's view. */
void api_class(struct request *request, struct reply *reply);
void api_invite(struct request *request, struct reply *reply);
void api_revoke(struct request *request, struct reply *reply);
/* Keeps what that view needs to know of a student's check. */
void class_note_check(struct request *request, const struct verdict *verdict);

#endif
