# Every file under include/ is public, so the folder is installed whole.
EXTRA_DIST += include
staged += stage/include/heddle
install_steps += install-headers
uninstall_steps += uninstall-headers
list_headers = cd $(srcdir)/include && find . -type f ! -name local.mk

stage/include/heddle:
	$(AM_V_GEN)$(MKDIR_P) stage/include && ln -sfn "$(abs_srcdir)/include" $@

install-headers:
	($(list_headers)) | while read -r header; do \
	  $(INSTALL_DATA) -D "$(srcdir)/include/$$header" "$(DESTDIR)$(heddleincludedir)/$$header" || exit; \
	done

uninstall-headers:
	($(list_headers)) | while read -r header; do rm -f "$(DESTDIR)$(heddleincludedir)/$$header"; done
