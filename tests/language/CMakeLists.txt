warplings_test(choice)
target_compile_definitions(test_language_choice PRIVATE LOCALES="${WARPLINGS_LOCALES}")
warplings_test(catalogs)
warplings_test(verdicts SOURCES english.c)
