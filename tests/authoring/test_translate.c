/* A small lesson is translated once; each row is a script that works on a copy of that course. */
#include "support/support.h"

#define LESSON "lessons/01-one/"

static const char *const files[][2] = {
    {LESSON "lesson.yaml",
     "format: 2\ntitle: One\nparts:\n"
     "  - {kernel: total, title: The total, single_block: true, blocks: [32], hints: [Add up.]}\n"
     "sections: {wrong-result: The sum}\n"
     "quiz: [{question: 'Why?', choices: [{text: So, why: Right., right: true}, "
     "{text: 7, why: Wrong.}]}]\n"},
    {LESSON "README.md",
     "# One\n\nSee [below](#the-sum).\n\n## The sum\n\n- Use `in`.\n- Then stop.\n\n"
     "![A tree.](figures/tree.svg)\n\n[The answer](reference.cu)\n\n"
     "```text output\nsteps 5\n```\n"},
    {LESSON "figures/figures.yaml",
     "format: 1\nfigures: [{file: tree.svg, title: A chain, kind: tree, kernel: total}]\n"},
    {LESSON "skeleton.cu", "// The opening.\n\n// The first part.\n"
                           "__global__ void total(const float *in, float *out, unsigned n)\n"
                           "{\n    // TODO: Add them.\n}\n"},
    {LESSON "reference.cu", "// A secret loop.\n"
                            "__global__ void total(const float *in, float *out, unsigned n)\n"
                            "{\n    float sum = 0;\n    for (unsigned i = 0; i < n; i++)\n"
                            "        sum += in[i];\n    if (threadIdx.x == 0)\n"
                            "        out[0] = sum;\n}\n"},
    {"solutions/01-one/README.md", "# Notes\n\nA secret walk.\n"},
    {".gitignore", "/.warplings/\n"},
};

static const char prelude[] =
    "set -ex\n"
    "export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1\n"
    "L=lessons/01-one X=exercises/01-one.cu\n"
    "ru() { w \"$@\" --lang ru; }\n"
    "has() { grep -qF -- \"$1\" \"${2:-said}\"; }\n"
    "lacks() { if has \"$@\"; then exit 1; fi; }\n"
    "fails() { if \"$@\" >said 2>&1; then exit 1; fi; }\n"
    "entry() { printf '\\nmsgid \"%s\"\\nmsgstr \"%s\"\\n' \"$1\" \"$2\" >>$L/po/ru.po; }\n"
    /* po4a takes most of the time, and runs twice for each page. */
    "one_page() { rm solutions/01-one/README*.md; }\n"
    "commit() { git add -A; git -c user.name=a -c user.email=a@b commit -qm x; }\n"
    "mend() { one_page; sed -i 's/The opening/A new opening/' $L/skeleton.cu\n"
    "  printf '\\n__global__ void extra(float *out)\\n{\\n    // TODO: More.\\n}\\n' "
    ">>$L/skeleton.cu\n"
    "  entry 'A new opening.' 'Новое начало.'; entry 'TODO: More.' 'TODO: Ещё.'; w translate; }\n"
    "work() { sed -i 's|^}$|    out[0] = 42;\\n}|' $1/$X; }\n";

static const char translating[] =
    "mkdir $L/po; entry '' 'Content-Type: text/plain; charset=UTF-8\\n'\n"
    "entry One Один; entry 'The total' Итог; entry 'Add up.' Сложите.; entry 'Why?' 'Почему?'\n"
    "entry 'The sum' 'Сумма чисел'; entry 'See [below](#the-sum).\\n' 'См. [ниже](#the-sum).'\n"
    "entry 'Use `in`.\\n' 'Берите `in`.'; entry 'A chain' Цепочка\n"
    "entry 'steps 5\\n' 'шаги 5\\n'\n"
    "entry 'The opening.' Начало.; entry 'The first part.' 'Первая часть.'\n"
    "entry 'TODO: Add them.' 'TODO: Сложите их.'\n"
    "entry 'A secret loop.' 'Тайный цикл.'; entry 'A secret walk.\\n' 'Тайный разбор.'\n"
    "w translate; w figures\n";

static const struct row {
    const char *name, *script;
} rows[] = {
    {"the page",
     "has '[ниже](#сумма-чисел)' $L/README.ru.md; has figures/tree.ru.svg $L/README.ru.md\n"
     "has Цепочка $L/figures/tree.ru.svg; has 'A chain' $L/figures/tree.svg\n"
     "grep -A1 Берите $L/README.ru.md >said; has '- Then stop.'; has 'шаги 5' $L/README.ru.md\n"
     "ru read 1 >said; has 'Сумма чисел'; w read 1 --lang zh >said; has 'The sum'\n"
     "ru verify --device cpu; ru figures --check; w translate --check >said\n"
     "has 'missing  Then stop.'"},
    {"the manifest",
     "ru hint 1 >said; has Сложите.; w hint 1 >said; has 'Add up.'\n"
     "ru reset 1; work .; fails ru check 1 --device cpu; has 'Сумма чисел'; has README.ru.md"},
    {"the solution", "ru solution 1 --force >said; has 'Тайный разбор'"},
    {"edited English",
     "sed -i 's/Add up\\./Add them up./' $L/lesson.yaml; sed -i 's/^See/Now see/' $L/README.md\n"
     "echo '// New.' >>$L/skeleton.cu; echo More. >>solutions/01-one/README.md\n"
     "ru hint 1 >said; has 'Add them up.'; ru read 1 >said; has 'Now see'; lacks Сумма\n"
     "ru solution 1 --force >said; lacks 'Тайный разбор'; ru reset 1; cmp $X $L/skeleton.cu\n"
     "work .; fails ru check 1 --device cpu; has 'The sum'\n"
     "cp $L/po/ru.po before; fails w translate --check; has \"stale $L/README.ru.md\"\n"
     "cmp before $L/po/ru.po; w translate >said; has 'stale    Now see'\n"
     "ru read 1 >said; has 'Now see'; has Сумма; lacks ниже"},
    {"other line ends",
     "sed -i 's/$/\\r/' $L/README.md $L/skeleton.cu; ru read 1 >said; has Сумма\n"
     "ru reset 1; has Начало $X"},
    {"a later format", "sed -i 's/\"format\": 1/\"format\": 2/' $L/lesson.ru.json\n"
                       "ru read 1 >said; has 'The sum'"},
    {"a refused entry", "one_page; sed -i 's/Берите `in`/Берите `out`/' $L/po/ru.po\n"
                        "fails w translate\n"
                        "has 'it lacks `in`'; has 'Use `in`' $L/README.ru.md"},
    {"a broken PO file", "one_page; echo nonsense >>$L/po/ru.po; fails w translate; has po/ru.po:\n"
                         "has nonsense $L/po/ru.po"},
    {"a byte order mark", "one_page; sed -i '1s/^/\\xef\\xbb\\xbf/; s/Один/Раз/' $L/po/ru.po\n"
                          "w translate; ru hint 1 >said; has Раз"},
    {"no tools", "fails env PATH=/nowhere \"$W\" translate; has 'apt install po4a'\n"
                 "PATH=/nowhere \"$W\" read 1 --lang ru >said; has Сумма"},
    {"a new language",
     "one_page; fails w translate 1 --into fr; w translate --into zh; test ! -e $L/po/zh.po\n"
     "w translate 1 --into zh; has 'msgid \"Add up.\"' $L/po/zh.po"},
    {"the working copy",
     "mkdir exercises; cp $L/skeleton.cu $X; ru read 1 >said; has 'Сложите их'; has 'reset'\n"
     "cmp $X $L/skeleton.cu; ru reset 1; has 'TODO: Сложите их.' $X; test ! -e .warplings/backups\n"
     "ru read 1 >said; lacks 'Сложите их'; w status --format json >said; has not-started\n"
     "fails w check 1 --device cpu --format json; has not-started\n"
     "w reset 1; work .; cp $X before; ru read 1 >said; has 'Сложите их'; lacks reset; cmp $X "
     "before"},
    {"a class", "ru reset 1; mkdir -p class/a class/b; cp $X class/a; cp $X class/b\n"
                "w grade class --out marks --device cpu >said; lacks identical\n"
                "work .; cp $X class/a; cp $X class/b; w grade class --out more --device cpu "
                ">said; has identical"},
    {"a handout",
     "w export handout --out ../mine; cd ../mine; test ! -e $L/po\n"
     "if grep -rqi -e Тайный -e secret .; then exit 1; fi\n"
     "test -f $L/figures/tree.ru.svg; cmp $X $L/skeleton.cu; lacks reference.cu $L/README.md\n"
     "ru read 1 >said; has Сумма; ru hint 1 >said; has Сложите."},
    {"a handout of edited English",
     "sed -i 's/Add up\\./Think./' $L/lesson.yaml\n"
     "printf '# One\\n\\n[ru](README.ru.md)\\n\\n## The sum\\n' >$L/README.md\n"
     "ru export handout --out ../mine; cd ../mine\n"
     "if grep -rq -e 'Add up' -e Сложите\\\\. -e Берите -e Сумма lessons; then exit 1; fi\n"
     "ru hint 1 >said; has Think.; has Один"},
    {"an update of a copy",
     "ru init ../mine --course .; w init ../theirs --course .; work ../mine; work ../theirs; mend\n"
     "w update --course ../mine\n"
     "ru update --course ../theirs; cd ../mine\n"
     "has 'Новое начало' $X; has 'TODO: Ещё' $X; has 42 $X; lacks opening $X\n"
     "cd ../theirs; has 'A new opening' $X; has 'TODO: More' $X; has 42 $X; lacks начало $X"},
    {"updates that were not translated",
     "ru init ../mine --course .; work ../mine; sed -i 's/The opening/A new opening/' "
     "$L/skeleton.cu\n"
     "ru update --course ../mine; has 'A new opening' ../mine/$X; has 'Первая часть' ../mine/$X\n"
     "echo '// The end.' >>$L/skeleton.cu; ru update --course ../mine\n"
     "has 'The end' ../mine/$X; has 'Первая часть' ../mine/$X\n"
     "mend; ru update --course ../mine; cd ../mine; has 'Новое начало' $X; has 42 $X"},
    {"an update after a pull that was not translated",
     "git init -q; commit; git clone -q . ../mine; ru reset 1 --course ../mine\n"
     "sed -i 's/^}$/    out[0] = 0; \\/\\/ For now.\\n}/' $L/skeleton.cu\n"
     "commit; cd ../mine; git pull -q; w update\n"
     "has 'For now' $X; has Начало $X; has 'Сложите их' $X"},
    {"an update that brings a later format",
     "ru init ../mine --course .; work ../mine; cp ../mine/$X before\n"
     "sed -i 's/\"format\": 1/\"format\": 2/' $L/lesson.ru.json\n"
     "ru update --course ../mine; has Начало before; cmp before ../mine/$X"},
    {"an update after a pull",
     "git init -q; commit; git clone -q . ../mine; ru reset 1 --course ../mine; work ../mine\n"
     "mend; commit; cd ../mine; git pull -q; w update\n"
     "has 'Новое начало' $X; has 'TODO: Ещё' $X; has 42 $X; lacks Начало $X"},
};

static const char *translated;

static void run_script(const char *folder, const char *script)
{
    struct arena *arena = test_arena();
    const char *path =
        test_write(test_folder(), "script",
                   arena_printf(arena, "W=%s; w() { \"$W\" \"$@\"; }\n%s%s\n",
                                text_shell_word(arena, WARPLINGS_PROGRAM), prelude, script));
    struct run run =
        run_shell("cd %s && sh %s", text_shell_word(arena, folder), text_shell_word(arena, path));
    if (run.status != 0)
        test_fail("%s%s", run.out, run.err);
}

static const char *translated_course(void)
{
    const char *folder = test_folder();
    for (size_t i = 0; i < COUNT_OF(files); i++)
        test_write(folder, files[i][0], files[i][1]);
    run_script(folder, translating);
    return folder;
}

static void runs_to_its_end(void **state)
{
    const struct row *row = *state;
    const char *course = path_join(test_arena(), test_folder(), "mon cours");
    struct error err;
    translated = translated ? translated : translated_course();
    assert_ok(folder_copy(translated, ".", course, &err), &err);
    run_script(course, row->script);
}

int main(void)
{
    return run_shell("po4a --version && msgmerge --version && git --version").status == 0
               ? RUN_ROWS(rows, runs_to_its_end)
               : TEST_SKIPPED;
}
