check_PROGRAMS += tests/unit-tests
TESTS += tests/unit-tests tests/run-js tests/run-cli
AM_TESTS_ENVIRONMENT = export DYNO='$(abs_builddir)/dyno' PYTHONDONTWRITEBYTECODE=1;
EXTRA_DIST += tests/js tests/run-js tests/run-test262 tests/runner/__init__.py tests/test262
EXTRA_DIST += tests/node tests/run-applications tests/run-node-suite tests/lint
EXTRA_DIST += tests/run-soak tests/run-packages tests/packages tests/run-tools tests/tools tests/released
EXTRA_DIST += tests/run-cli $(wildcard $(srcdir)/tests/cli/*.py) tests/cli/readers.mjs
EXTRA_DIST += $(wildcard $(srcdir)/tests/cli/witness/*.*)

check_PROGRAMS += tests/sample-plugin.so
tests_sample_plugin_so_SOURCES = tests/plugins/sample.c
tests_sample_plugin_so_CPPFLAGS = $(PLUGIN_CPPFLAGS)
tests_sample_plugin_so_LDFLAGS = -shared
$(tests_sample_plugin_so_OBJECTS): header_digest.h

EXTRA_DIST += tests/plugins/farewell.c

check_PROGRAMS += tests/faulty-plugin.so
tests_faulty_plugin_so_SOURCES = tests/plugins/faulty.c
tests_faulty_plugin_so_CPPFLAGS = $(PLUGIN_CPPFLAGS)
tests_faulty_plugin_so_LDFLAGS = -shared
$(tests_faulty_plugin_so_OBJECTS): header_digest.h

check_PROGRAMS += tests/worker-plugin.so
tests_worker_plugin_so_SOURCES = tests/plugins/worker.c
tests_worker_plugin_so_CPPFLAGS = $(PLUGIN_CPPFLAGS)
tests_worker_plugin_so_LDFLAGS = -shared
$(tests_worker_plugin_so_OBJECTS): header_digest.h

check_PROGRAMS += tests/scrambler-plugin.so
tests_scrambler_plugin_so_SOURCES = tests/plugins/scrambler.c
tests_scrambler_plugin_so_CPPFLAGS = $(PLUGIN_CPPFLAGS)
tests_scrambler_plugin_so_LDFLAGS = -shared
$(tests_scrambler_plugin_so_OBJECTS): header_digest.h

# It is loaded into other programs too, which have no sanitizer.
check_PROGRAMS += tests/simulated-pmu.so
tests_simulated_pmu_so_SOURCES = tests/plugins/simulated_pmu.c
tests_simulated_pmu_so_CFLAGS = $(AM_CFLAGS) -fPIC -fno-sanitize=all
tests_simulated_pmu_so_LDFLAGS = -shared

.PHONY: test-programs print-lint-flags
test-programs: $(bin_PROGRAMS) $(check_PROGRAMS) tests/installed

# An installed copy, for the tests of plug-ins, embedding and packaging.
check_DATA = tests/installed
tests/installed: all-am
	$(AM_V_GEN)rm -rf $@ && $(MAKE) -s install DESTDIR='$(abs_builddir)/$@' >/dev/null
clean-local:
	rm -rf tests/installed

print-lint-flags: header_digest.h
	@echo -I$(abs_builddir) -I$(abs_srcdir) -I$(abs_srcdir)/core/include -D_GNU_SOURCE \
		-DDYNO_BUILT_IN -DSOURCE_DATA=__FILE__ -DINSTALLED_DATA=PACKAGE_NAME \
		-DINSTALLED_HELPERS=PACKAGE_NAME $(AM_CFLAGS) -Werror \
		$(ENGINE_LIBRARY_FLAGS) $(HOST_LIBRARY_FLAGS) $(YAML_CFLAGS) $(JANSSON_CFLAGS) $(GSL_CFLAGS) \
		$(CRITERION_CFLAGS) $(CPPFLAGS)

tests_unit_tests_LDFLAGS = $(ENGINE_LINK_FLAGS)
tests_unit_tests_CPPFLAGS = $(AM_CPPFLAGS) $(CRITERION_CFLAGS) $(GSL_CFLAGS)
tests_unit_tests_LDADD = $(ENGINE_LIBS) $(CRITERION_LIBS) $(GSL_LIBS) $(CRITERION_RPATH) $(GSL_RPATH)
tests_unit_tests_DEPENDENCIES = libdyno.a
tests_unit_tests_SOURCES =
tests_unit_tests_SOURCES += tests/unit/registry_test.c
tests_unit_tests_SOURCES += tests/unit/macro_assembler_test.c tests/unit/x64/encoder_test.c
tests_unit_tests_SOURCES += tests/unit/regexp_test.c
tests_unit_tests_SOURCES += tests/unit/cross_region_test.c
tests_unit_tests_SOURCES += tests/unit/statistics_test.c experiments/lab/support/statistics.c
tests_unit_tests_SOURCES += experiments/lab/analysis/utilization.c experiments/lab/analysis/warmup.c
tests_unit_tests_SOURCES += tests/unit/embedding_test.c
EXTRA_DIST += tests/embedding
TESTS += tests/may-collect/run
EXTRA_DIST += tests/may-collect
tests_unit_tests_SOURCES += tests/unit/heap_test.c
tests_unit_tests_SOURCES += tests/unit/barrier_test.c tests/unit/fast_path_test.c
tests_unit_tests_SOURCES += tests/unit/fast_path_trials.c tests/unit/fast_path_trials.h
tests_unit_tests_SOURCES += tests/unit/bytecode_test.c
tests_unit_tests_SOURCES += tests/unit/tiering_test.c
tests_unit_tests_SOURCES += tests/unit/collectors_test.c tests/unit/heap_support.h
tests_unit_tests_SOURCES += tests/unit/memory_limits_test.c
EXTRA_DIST += tests/soak.js tests/run-fuzz $(wildcard $(srcdir)/tests/fuzz/*.*) \
    $(wildcard $(srcdir)/tests/fuzz/functions/*.*)
