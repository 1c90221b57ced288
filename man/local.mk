# The manual is made from man/pages and man/examples, neither of which needs a list; see expand.awk.
EXTRA_DIST += man/examples man/pages man/expand.awk man/families man/list-calls \
	man/write-compatibility

heddleexampledir = $(prefix)/share/heddle/examples
manual_headers = $(srcdir)/include/heddle/cuda/*.h $(srcdir)/include/heddle/runtime/*_api.h \
	$(srcdir)/include/heddle/texture_api.h $(srcdir)/include/cuda_profiler_api.h

staged += stage/share/calls
stage/share/calls: $(libcuda) $(srcdir)/lib/cudart/entry_points.def $(srcdir)/man/families \
		$(srcdir)/man/expand.awk $(srcdir)/man/pages/* $(srcdir)/man/examples/*
	$(AM_V_GEN)rm -rf stage/share/man $(@D)/heddle/examples
	$(AM_V_at)$(MKDIR_P) stage/share/man/man1 stage/share/man/man3 stage/share/man/man7 $(@D)/heddle
	$(AM_V_at)ln -s '$(abs_srcdir)/man/examples' $(@D)/heddle/examples
	$(AM_V_at)$(SHELL) $(srcdir)/man/list-calls $(srcdir) $(libcuda) >$@.new
	$(AM_V_at)$(AWK) -v out=stage/share/man -v examples=$(srcdir)/man/examples \
	  -f $(srcdir)/man/expand.awk $@.new $(manual_headers) $(srcdir)/man/pages/*
	$(AM_V_at)mv $@.new $@

# A one-line page is quick to make in the stage; once installed, a link serves more tools.
install_steps += install-manual
uninstall_steps += uninstall-manual
install-manual: stage/share/calls
	$(MKDIR_P) '$(DESTDIR)$(mandir)/man1' '$(DESTDIR)$(mandir)/man3' '$(DESTDIR)$(mandir)/man7'
	cd stage/share/man && for page in */*; do \
	  read -r request target <$$page; \
	  if test "$$request" = .so; then ln -sf "$${target#*/}" "$(DESTDIR)$(mandir)/$$page"; \
	  else $(INSTALL) -m 644 $$page "$(DESTDIR)$(mandir)/$$page"; fi || exit; \
	done
	$(MKDIR_P) '$(DESTDIR)$(heddleexampledir)'
	$(INSTALL_DATA) $(srcdir)/man/examples/* '$(DESTDIR)$(heddleexampledir)'

uninstall-manual: stage/share/calls
	$(MKDIR_P) '$(DESTDIR)$(mandir)'
	(cd stage/share/man && find . -type f) | (cd '$(DESTDIR)$(mandir)' && xargs rm -f)
	for file in $(srcdir)/man/examples/*; do rm -f "$(DESTDIR)$(heddleexampledir)/$${file##*/}"; done

.PHONY: compatibility
compatibility: $(libcuda)
	CC='$(CC)' $(SHELL) $(srcdir)/man/write-compatibility $(srcdir) $(libcuda) >compatibility.new
	mv compatibility.new $(srcdir)/docs/compatibility.md
