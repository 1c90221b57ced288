ptx_suites = tests/ptx/images tests/ptx/instructions tests/ptx/modules tests/ptx/kernels \
	tests/ptx/properties tests/ptx/choice tests/ptx/features tests/ptx/jit_link
check_PROGRAMS += $(ptx_suites)
TESTS += $(ptx_suites) tests/ptx/calling.cu

ptx_device_sources = tests/ptx/device.c tests/ptx/device.h
ptx_device_ldadd = stage/lib/heddle/libcuda.so.1 $(suite_ldadd)
ptx_fatbin_sources = tests/ptx/fatbin_writer.c tests/ptx/fatbin_writer.h

tests_ptx_choice_SOURCES = tests/ptx/choice.c $(ptx_device_sources) $(ptx_fatbin_sources)
tests_ptx_choice_LDADD = $(ptx_device_ldadd) $(ZSTD_LIBS) $(LZ4_LIBS)

tests_ptx_features_SOURCES = tests/ptx/features.c
tests_ptx_features_LDADD = $(suite_ldadd)

tests_ptx_images_SOURCES = tests/ptx/images.c $(ptx_device_sources) $(ptx_fatbin_sources)
tests_ptx_images_LDADD = $(ptx_device_ldadd) $(ZSTD_LIBS) $(LZ4_LIBS)

tests_ptx_instructions_SOURCES = \
	tests/ptx/float_forms.c \
	tests/ptx/form_kernel.c \
	tests/ptx/form_kernel.h \
	tests/ptx/forms.c \
	tests/ptx/forms.h \
	tests/ptx/instructions.c \
	tests/ptx/integer_forms.c \
	tests/ptx/parallel_forms.c \
	tests/ptx/values.c \
	tests/ptx/video_forms.c \
	$(ptx_device_sources)
tests_ptx_instructions_LDADD = $(ptx_device_ldadd) -lm

tests_ptx_jit_link_SOURCES = tests/ptx/jit_link.c $(ptx_device_sources) $(ptx_fatbin_sources)
tests_ptx_jit_link_LDADD = stage/lib/heddle/libnvJitLink.so.13 $(ptx_device_ldadd) $(ZSTD_LIBS) \
	$(LZ4_LIBS)

tests_ptx_kernels_SOURCES = tests/ptx/kernels.c $(ptx_device_sources)
tests_ptx_kernels_LDADD = $(ptx_device_ldadd)

tests_ptx_modules_SOURCES = tests/ptx/modules.c
tests_ptx_modules_LDADD = $(suite_ldadd) -lm

tests_ptx_properties_SOURCES = tests/ptx/properties.c tests/ptx/survive.h $(ptx_fatbin_sources)
tests_ptx_properties_LDADD = $(suite_ldadd) $(ZSTD_LIBS) $(LZ4_LIBS)

EXTRA_DIST += \
	tests/ptx/calling.cu \
	tests/ptx/fuzz_fatbin.c \
	tests/ptx/fuzz_ptx.c \
	tests/ptx/fuzz_ptx.seeds \
	tests/ptx/fuzz_settings.c \
	tests/ptx/fuzz_settings.seeds \
	tests/ptx/programs
