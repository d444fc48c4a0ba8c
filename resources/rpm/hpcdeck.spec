# Packs what scripts/archives has put in the first archive. That script defines hpcdeck_version and hpcdeck_root.

# The files are stripped already, and the payload is one that EL8 can read.
%global __os_install_post %{nil}
%global _build_id_links none
%global _binary_payload w6.gzdio
%global _rpmfilename %%{NAME}-%%{VERSION}-%%{RELEASE}.%%{ARCH}.rpm
%global _buildhost localhost

Name: hpcdeck
Version: %{hpcdeck_version}
Release: 1
Summary: An operator's console for HPC clusters
License: NOASSERTION
# Its libraries are its own, and no other package may rely on them.
AutoReqProv: no
Conflicts: glibc < 2.28
Recommends: openssh-clients ca-certificates gnupg2 curl git-core

%description
The commands and the terminal console. `hpcdeck setup` installs OpenTofu and Vault for one user.

%install
mkdir -p "%{buildroot}"
cp -a "%{hpcdeck_root}" "%{buildroot}/usr"
mv "%{buildroot}/usr/share/zsh/vendor-completions" "%{buildroot}/usr/share/zsh/site-functions"

%files
%defattr(-,root,root,-)
/usr/bin/hpcdeck
/usr/lib/hpcdeck
/usr/lib/systemd/user/hpcdeck-*
/usr/share/bash-completion/completions/hpcdeck
/usr/share/doc/hpcdeck
/usr/share/man/man1/hpcdeck.1.gz
/usr/share/zsh/site-functions/_hpcdeck
