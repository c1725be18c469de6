libdyno_a_SOURCES += core/feedback/feedback.c core/feedback/feedback.h
libdyno_a_SOURCES += core/feedback/watchpoint.c core/feedback/watchpoint.h
libdyno_a_SOURCES += core/feedback/inline_cache.c core/feedback/inline_cache.h
libdyno_a_SOURCES += core/feedback/cache_guards.c core/feedback/cache_guards.h
libdyno_a_SOURCES += core/feedback/cases.c
libdyno_a_SOURCES += core/feedback/case_actions.h
libdyno_a_SOURCES += core/feedback/property_access.c
