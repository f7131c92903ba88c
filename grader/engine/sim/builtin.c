/* builtin.c: printf and assert. The student's format is taken apart here, and the host's printf
 * only ever sees one conversion that we have rebuilt. */
#include <stdio.h>
#include <stdlib.h>

#include "base/text.h"
#include "engine/sim/operand.h"

enum {
    LONGEST_STRING = 1024,
    LONGEST_OPTIONS = 8,
    WIDEST_FIELD = 200,
    CONVERSION_WORK = 16 /* and one for each character read */
};

/* One lane's call of printf. */
struct printing {
    const struct turn *turn;
    uint32_t lane;
    uint64_t arguments; /* the address of the next */
    tag_t undefined;    /* of an argument, or 0 */
};

static uint64_t pointer_argument(const struct turn *turn, size_t k, uint32_t lane)
{
    const struct ptx_call *call = turn->insn->call;
    if (k >= call->argument_count || call->arguments[k].bytes < 8)
        return 0;
    uint32_t word = call->arguments[k].first_register;
    return (uint32_t)turn->registers.values[word][lane] | turn->registers.values[word + 1][lane]
                                                              << 32;
}

static void read_string(const struct turn *turn, uint32_t lane, uint64_t address,
                        char text[LONGEST_STRING])
{
    size_t length = 0;
    while (length < LONGEST_STRING - 1 &&
           access_peek(turn, lane, address + length, &text[length], 1) && text[length])
        length++;
    text[length] = '\0';
    turn->sim->work += length;
}

static uint64_t next_argument(struct printing *printing, size_t bytes)
{
    uint64_t address = align_up(printing->arguments, bytes), bits = 0;
    printing->arguments = address + bytes;
    access_peek(printing->turn, printing->lane, address, &bits, bytes);
    tag_t tag = access_peek_tag(printing->turn, printing->lane, address);
    if (tag & TAG_UNDEFINED && tag != TAG_UNWRITTEN) /* which is of a format that does not fit */
        printing->undefined = tag;
    return bits;
}

/* A width or a precision: digits, or * for the next argument. */
static int read_field(struct printing *printing, const char **at)
{
    char *end = NULL;
    long value = **at == '*' ? (int32_t)next_argument(printing, 4) : strtol(*at, &end, 10);
    *at = end ? end : *at + 1;
    return (int)(value > WIDEST_FIELD    ? WIDEST_FIELD
                 : value < -WIDEST_FIELD ? -WIDEST_FIELD
                                         : value);
}

/* Prints the conversion that follows a %, and gives its end. */
static const char *print_conversion(struct printing *printing, const char *at)
{
    struct buffer *out = &printing->turn->sim->printed;
    const char *options = at;
    printing->turn->sim->work += CONVERSION_WORK;
    at += strspn(at, "-+ #0");
    int option_count = at - options < LONGEST_OPTIONS ? (int)(at - options) : LONGEST_OPTIONS;
    int width = read_field(printing, &at), precision = -1;
    if (*at == '.') {
        at++;
        precision = read_field(printing, &at);
    }
    bool wide = *at == 'l' || *at == 'z' || *at == 'p';
    at += strspn(at, "hlz");
    char letter = *at, format[LONGEST_OPTIONS + 16], text[LONGEST_STRING];
    if (!letter)
        return at;
    bool integer = strchr("diouxXp", letter);
    snprintf(format, sizeof format, "%s%%%.*s*.*%s%c", letter == 'p' ? "0x" : "", option_count,
             options, integer ? "ll" : "", letter == 'p' ? 'x' : letter);
    if (integer) {
        enum ptx_type type = wide ? PTX_U64 : strchr("di", letter) ? PTX_S32 : PTX_U32;
        buffer_printf(out, format, width, precision,
                      (long long)extend(next_argument(printing, wide ? 8 : 4), type));
    } else if (strchr("aAeEfFgG", letter)) {
        uint64_t bits = next_argument(printing, 8);
        double value;
        memcpy(&value, &bits, sizeof value);
        buffer_printf(out, format, width, precision, value);
    } else if (letter == 's') {
        read_string(printing->turn, printing->lane, next_argument(printing, 8), text);
        buffer_printf(out, format, width, precision, text);
    } else if (letter == 'c') {
        buffer_printf(out, "%*c", width, (char)next_argument(printing, 4));
    } else {
        buffer_putc(out, letter);
    }
    return at + 1;
}

static size_t most_printed(const struct sim *sim)
{
    return sim->module->options.host ? SIZE_MAX : SIM_MOST_PRINTED_BYTES;
}

void builtin_trim_printed(struct sim *sim)
{
    if (sim->printed.size <= most_printed(sim))
        return;
    sim->printed.size = SIM_MOST_PRINTED_BYTES;
    sim->printed.data[SIM_MOST_PRINTED_BYTES] = '\0';
    sim->printed_cut = true;
}

/* False if the launch stops there. */
static bool print(const struct turn *turn, uint32_t lane)
{
    struct sim *sim = turn->sim;
    struct printing printing = {turn, lane, .arguments = pointer_argument(turn, 1, lane)};
    char format[LONGEST_STRING];
    read_string(turn, lane, pointer_argument(turn, 0, lane), format);
    for (const char *at = format; *at && sim->printed.size <= most_printed(sim);) {
        if (*at == '%')
            at = print_conversion(&printing, at + 1);
        else
            buffer_putc(&sim->printed, *at++);
    }
    builtin_trim_printed(sim);
    if (!printing.undefined || !sim->module->options.host)
        return true;
    machine_stop(turn, STOP_UNDEFINED_PRINTED, 1u << lane)->tag = printing.undefined;
    return false;
}

void execute_builtin(const struct turn *turn, const struct ptx_function *callee)
{
    struct sim *sim = turn->sim;
    const struct ptx_param *result = &turn->insn->call->result;
    if (text_equal(callee->name, "vprintf")) {
        FOR_LANES (lane, turn->lanes) {
            sim->work++;
            if (!sim->printed_cut && !print(turn, lane))
                return;
            if (result->bytes)
                register_set(&turn->registers, result->first_register, lane, 0, 0);
        }
    } else if (text_equal(callee->name, "__assertfail")) {
        char condition[LONGEST_STRING];
        uint32_t lane = first_lane(turn->lanes);
        read_string(turn, lane, pointer_argument(turn, 0, lane), condition);
        machine_stop(turn, STOP_ASSERTION, turn->lanes)->text = arena_strdup(sim->arena, condition);
    } else {
        machine_unsupported(turn, say(sim->arena, "a call of `%s`", callee->name));
    }
}
