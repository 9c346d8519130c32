"""Small signed repositories, shaped like the vendors'. They are built inside a test host, with its real tools."""

from pathlib import Path

STAND_INS = Path(__file__).parent / "fake_driver"
FOLDER = "/srv/repository"


class VendorRepository:
    def __init__(self, host, port):
        self._host, self.url = host, f"http://127.0.0.1:{port}"
        self.fingerprint = self.new_key("vendor")
        for name in ("build-module", "dkms"):
            host.write(f"/usr/local/bin/{name}", (STAND_INS / name).read_text(), "755")
        host.write("/etc/tmpfiles.d/load.conf", "C /run/nvidia-loaded - - - - /usr/share/fake-modules/nvidia\n")
        serve = f"python3 -m http.server --bind 127.0.0.1 --directory {FOLDER} {port}"
        host.write(
            "/etc/systemd/system/repository.service",
            f"[Service]\nExecStart={serve}\n[Install]\nWantedBy=multi-user.target\n",
        )
        host.run(f"mkdir -p {FOLDER} && systemctl enable --now repository")

    def new_key(self, name):
        self._host.run(f"gpg --batch --passphrase '' --quick-generate-key {name} rsa2048 sign never")
        return self._host.run(f"gpg --with-colons --list-keys ={name} | awk -F: '/^fpr/ {{ print $10 }}'")

    def publish_key(self, path, name="vendor"):
        self._host.run(f"gpg --armor --export ={name} | install -D -m 644 /dev/stdin {FOLDER}/{path}")

    def _tree(self, name, version, files):
        tree = f"/tmp/{name}-{version}"
        self._host.run(f"mkdir -p {tree}")
        for path, text in files.items():
            self._host.write(tree + path, text, "755")
        return tree

    def add_deb(self, folder, name, version, files=None, depends=None, builds_module=False, control=""):
        control += f"Package: {name}\nVersion: {version}\nArchitecture: all\nMaintainer: test\nDescription: stand-in\n"
        files = {"/DEBIAN/control": control + (f"Depends: {depends}\n" if depends else ""), **(files or {})}
        if builds_module:
            files["/DEBIAN/postinst"] = "#!/bin/sh\n/usr/local/bin/dkms autoinstall\n"
        self._host.run(
            f"mkdir -p {FOLDER}/{folder} && dpkg-deb --build {self._tree(name, version, files)} {FOLDER}/{folder}"
        )

    def sign_debs(self, folder, origin, name="vendor", suite=None):
        top, index = (f"dists/{suite}", f"dists/{suite}/main/binary-amd64") if suite else (".", ".")
        self._host.run(
            f"cd {FOLDER}/{folder} && mkdir -p {index} && apt-ftparchive packages . >{index}/Packages && cd {top} && "
            f"apt-ftparchive -o APT::FTPArchive::Release::Origin={origin} release . | "
            f"gpg --clearsign --local-user ={name} >InRelease"
        )

    def add_rpm(self, folder, name, version, files=None, requires=None, builds_module=False, key="vendor"):
        files = files or {}
        spec = [
            f"Name: {name}",
            f"Version: {version}",
            "Release: 1",
            "Summary: stand-in",
            "License: none",
            "BuildArch: noarch",
        ]
        spec += ["AutoReqProv: no", *([f"Requires: {requires}"] if requires else []), "%description", "%install"]
        spec += [f"cp -a {self._tree(name, version, files)}/. %{{buildroot}}", "%files", *files]
        # In Lua, so that the package needs no /bin/sh in the host's empty rpm database.
        spec += ["%post -p <lua>", 'os.execute("/usr/local/bin/dkms autoinstall")'] * builds_module
        self._host.write("/tmp/package.spec", "\n".join(spec) + "\n")
        self._host.run(
            f"mkdir -p {FOLDER}/{folder} && cd {FOLDER}/{folder} && "
            f"rpmbuild --quiet -bb --define '_rpmdir .' --define '__os_install_post %{{nil}}' /tmp/package.spec && "
            f"rpmsign --addsign --define '_gpg_name {key}' noarch/{name}-{version}-1.noarch.rpm && "
            "createrepo_c --quiet ."
        )

    def nvidia_files(self, version):
        """Return the files of the kernel module's package and the files of the libraries' package."""
        smi = (STAND_INS / "nvidia-smi").read_text()
        return {"/usr/share/fake-modules/nvidia": f"{version} GPL\n"}, {"/usr/bin/nvidia-smi": smi}
