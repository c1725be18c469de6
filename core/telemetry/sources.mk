libdyno_a_SOURCES += core/telemetry/counters.c core/telemetry/counters.h
libdyno_a_SOURCES += core/telemetry/counter_group.c core/telemetry/counter_group.h
libdyno_a_SOURCES += core/telemetry/counter_names.c core/telemetry/counter_names.h
libdyno_a_SOURCES += core/telemetry/events.c core/telemetry/events.h core/telemetry/schema.h
libdyno_a_SOURCES += core/telemetry/threads.c core/telemetry/threads.h
libdyno_a_SOURCES += core/telemetry/json_writer.c core/telemetry/json_writer.h
libdyno_a_SOURCES += core/telemetry/provenance.c core/telemetry/provenance.h

# Checked on every build, but rewritten only when the commit or the flags have changed. A study
# that has been measured again does not make the engine dirty.
nodist_libdyno_a_SOURCES = build_info.c
CLEANFILES += build_info.c
build_info.c: FORCE
	@commit=$$(cd $(srcdir) && test -e .git && git describe --always --abbrev=12 2>/dev/null); \
	test -z "$$commit" || git -C $(srcdir) diff --quiet HEAD -- . ':!results' || commit=$$commit-dirty; \
	flags=$$(printf '%s ' $(CFLAGS) $(AM_CFLAGS) $(CPPFLAGS) | sed 's/[\\"]/\\&/g; s/ $$//'); \
	printf 'const char build_commit[] = "%s", build_compiler_flags[] = "%s";\n' "$$commit" "$$flags" >$@.new; \
	if cmp -s $@.new $@; then rm $@.new; else mv $@.new $@; fi
.PHONY: FORCE
libdyno_a_SOURCES += core/telemetry/tier_timer.c core/telemetry/tier_timer.h
libdyno_a_SOURCES += core/telemetry/gc_trace.c core/telemetry/gc_trace.h
libdyno_a_SOURCES += core/telemetry/allocation_profile.c core/telemetry/allocation_profile.h
libdyno_a_SOURCES += core/telemetry/allocation_samples.c core/telemetry/allocation_samples.h
libdyno_a_SOURCES += core/telemetry/call_tree.c core/telemetry/call_tree.h
libdyno_a_SOURCES += core/telemetry/code_map.c core/telemetry/code_map.h
libdyno_a_SOURCES += core/telemetry/cpu_profile.c core/telemetry/cpu_profile.h
libdyno_a_SOURCES += core/telemetry/followed_cells.c core/telemetry/followed_cells.h
libdyno_a_SOURCES += core/telemetry/heap_graph.c core/telemetry/heap_graph.h
libdyno_a_SOURCES += core/telemetry/heap_labels.c core/telemetry/heap_labels.h
libdyno_a_SOURCES += core/telemetry/heap_snapshot.c core/telemetry/heap_snapshot.h
libdyno_a_SOURCES += core/telemetry/mixed_stack.c core/telemetry/mixed_stack.h
libdyno_a_SOURCES += core/telemetry/native_names.c core/telemetry/native_names.h
libdyno_a_SOURCES += core/telemetry/native_stack.c core/telemetry/native_stack.h
libdyno_a_SOURCES += core/telemetry/perf_files.c core/telemetry/perf_files.h
libdyno_a_SOURCES += core/telemetry/profile_file.c core/telemetry/profile_file.h
libdyno_a_SOURCES += core/telemetry/profiles.c core/telemetry/profiles.h
libdyno_a_SOURCES += core/telemetry/sampler.c core/telemetry/sampler.h
libdyno_a_SOURCES += core/telemetry/word_map.c core/telemetry/word_map.h
