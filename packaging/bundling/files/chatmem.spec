# The bundle goes in as it is: nothing is stripped, compiled again or offered to other packages.
%global debug_package %{nil}
%global __os_install_post %{nil}
%global __arch_install_post %{nil}
%global _build_id_links none
%global _buildhost localhost
%global _binary_filedigest_algorithm 8
%global _binary_payload @PAYLOAD@

Name: chatmem
Version: @VERSION@
Release: 1
Summary: @SUMMARY@
License: @LICENCE@
@ADDRESS@AutoReqProv: no
Requires: /bin/sh
Requires: libc.so.6(GLIBC_@GLIBC@)(64bit)
Requires: libgcc_s.so.1()(64bit)
Requires: libstdc++.so.6()(64bit)
# For the C.UTF-8 locale, which Postgres needs: Fedora's name, and SUSE's.
Requires: (glibc-common or glibc-locale-base)
Recommends: ca-certificates

%description
It carries its own Python, Postgres and embedding model, and works offline.
Each user's chats stay in their home directory when the package is removed.
The licences of the software that it carries are in /opt/chatmem/licences.

%install
mkdir -p "%{buildroot}"
cp -al "%{_sourcedir}/." "%{buildroot}"

%files
%defattr(-,root,root,-)
/opt/chatmem
/usr/bin/chatmem
