# The operating system: crashes, permissions, disks, package managers and networks.
# docs/reference/doctor.md explains the keys. A cause that is only named has its wording in another row.
failures:
  - signs: [Illegal instruction (core dumped), "crashed: Illegal instruction", "error: Illegal instruction",
            ^Illegal instruction, ".sh: line *: * Illegal instruction", signal SIGILL, "signal: illegal instruction",
            Error 0xc000001d, exit code 132, exit status 132, exited with code 132,
            "was built for *, which this CPU lacks", "this build needs *, which this processor lacks",
            "SIGILL: illegal instruction", exit status 0xc000001d,
            Signal 4 (SIGILL), "Windows fatal exception: code 0xc000001d", CPU does not have minimum vector extensions,
            exit status 3221225501, trap invalid opcode, CPU does not have AVX or AVX2, illegal hardware instruction]
    show: [narrow-processor]
    causes:
      - built-for-another-cpu
      - code: processor-hidden
        needs: virtual-machine
        unless: own-step
        cause: a virtual machine's CPU type hides AVX from the guest
        remedy: set the type of the virtual CPU to `host`
    source: vast-ai/base-image#159
    <<: &december {date: 2026-12-25, evidence: documented}

  - signs: ["Windows fatal exception: access violation", exit status 0xc0000005, Exception 0xc0000005,
            exit code 3221225477, exited with code 3221225477, "exception: access violation reading",
            "exception: access violation writing", exit code -1073741819]
    show: [cards]
    causes:
      - code: native-crash
        cause: native code crashed, most often in a library that was built for another torch, driver or GPU
        remedy: reinstall or upgrade the library in the trace's first frame, update the GPU's driver, and run `labrig
          verify`
      - {code: paging-file, unless: own-step}
      - code: import-order
        unless: [own-step, ollama]
        cause: two packages each bring their own C++ or OpenMP runtime, and the older copy was loaded first
        remedy: import torch or llama_cpp before pandas, PyQt, OpenCV and the like, and upgrade those packages
      - code: hip-start-crash
        needs: amd
        cause: native code crashed; if the trace ends in is_available(), HIP faulted as it started on this GPU
        remedy: update AMD's driver, and install a torch with kernels for the GPU; `labrig verify` tests torch in a
          separate process
      - {code: old-cxx-runtime, unless: own-step}
    source: Comfy-Org/ComfyUI#14931, abetlen/llama-cpp-python#1903
    unconfirmed: the reports give no cure; if the remedy is wrong, only the advice is wrong, and no deploy acts on it
    <<: &january {date: 2027-01-04, evidence: documented}

  - signs: [Segmentation fault, SIGSEGV, segfault at, double free or corruption, "free(): invalid pointer",
            exit code 139, exited with code 139, "exitcode: -11", "Fatal Python error: Aborted",
            "Exception code: 0xc0000409", "Exception code: 0xc0000005", "Exception Code: 0x80000003",
            exit status 0xc0000409, "munmap_chunk(): invalid pointer", corrupted size vs. prev_size,
            "malloc(): corrupted top size", stack smashing detected, exit code -1073740791]
    general: true
    echo: true
    causes:
      - native-crash
      - {code: mixed-cuda-libraries, unless: [amd-only, llama-cpp]}
      - {code: import-order, unless: [own-step, ollama]}
      - {code: hip-target-mismatch, needs: amd}
      - {code: llama-bug, needs: llama-cpp}
    source: the messages of the shells, Python and glibc
    <<: *january

  - signs: [The kernel appears to have died, The Kernel crashed while executing code, Your session crashed]
    general: true
    echo: true
    causes:
      - host-memory
      - two-openmp-runtimes
      - native-crash
    source: the messages of Jupyter, VS Code and Colab
    <<: *january

  - signs: [address already in use, EADDRINUSE, Only one usage of each socket address, couldn't bind HTTP server socket,
            error while attempting to bind on address, access a socket in a way forbidden by its access permissions,
            port is already allocated]
    causes:
      - code: port-in-use
        cause: another process, often an earlier copy or the program's own service, has that port, or Windows has
          reserved the port
        remedy: use the server that is running, stop that server, or choose another port (--port, --master_port,
          OLLAMA_HOST); `ss -ltnp` names the process
    source: the messages of Linux, Windows and llama.cpp
    <<: *january

  - signs: [$HOME is not defined]
    causes:
      - code: no-home
        cause: the program was started without HOME, as by a service or a start-up script
        remedy: set HOME in the program's environment
    source: the message of Go's os package
    <<: *january

  - signs: [status=203/EXEC, status=217/USER, status=216/GROUP, status=200/CHDIR, status=127/n/a]
    general: true
    causes:
      - code: bad-service-unit
        cause: the service's unit names a program, account or folder that does not exist or may not be used
        remedy: correct ExecStart, User, Group and WorkingDirectory, and run `systemctl daemon-reload`
      - library-not-found
    source: systemd's messages
    <<: *january

  - signs: ["ConnectionRefusedError:", "connect: connection refused", All connection attempts failed,
            target machine actively refused it, "APIConnectionError:"]
    general: true
    echo: true
    causes:
      - code: server-not-listening
        cause: no server listens at that address, because the server has stopped, is still loading, or listens only on
          127.0.0.1
        remedy: start the server and read its log; from another host or a container, use the host's address and have the
          server listen on that address
    source: the messages of Python, Go and Windows
    <<: *january

  - signs: ["PermissionError:", ": permission denied", Access is denied, Read-only file system, "[WinError 32]",
            "[WinError 1314]", Operation not permitted]
    general: true
    causes:
      - code: no-permission
        cause: the account may not use that file or folder, or on Windows another program has the file open
        remedy: make the account that runs the program the folder's owner (a service has its own account), or point the
          program's cache or models at another folder
    source: the messages of Linux and Windows
    <<: *january

  - signs: [failed to map segment from shared object, "fork/exec /tmp/*permission denied"]
    causes:
      - code: noexec-folder
        cause: code cannot run from a folder that is mounted noexec, such as /tmp
        remedy: point TMPDIR, TRITON_CACHE_DIR or OLLAMA_TMPDIR at a folder that is not mounted noexec
    source: Ollama's troubleshooting guide
    <<: *january

  - signs: ["FileNotFoundError:", The system cannot find the path specified, The system cannot find the file specified]
    general: true
    echo: true
    causes:
      - code: file-not-found
        cause: a file or program that the job names does not exist at that path
        remedy: check the path in the message and the working folder; for a program, also check PATH
    source: the messages of Python and Windows
    <<: *january

  - signs: [No space left on device, Disk quota exceeded, There is not enough space on the disk,
            You don't have enough free space in, "the build needs * MB of disk", "needs about * MB of disk",
            "more space needed on the * filesystem", PytorchStreamWriter failed writing file]
    causes:
      - code: disk-full
        cause: a disk, or a quota, is full
        remedy: run `labrig prune`, free other space, or set install_root to a folder on another disk
      - code: temporary-folder-full
        unless: own-step
        cause: the temporary folder or a cache is on a small file system, such as a tmpfs, although the main disk has
          room
        remedy: point TMPDIR, HF_HOME or OLLAMA_MODELS at a larger disk
    source: the tools' own messages
    <<: *december

  - signs: ["E: Could not get lock", "E: Unable to acquire the dpkg frontend lock", "dpkg: error: dpkg * lock"]
    causes:
      - code: package-lock
        cause: another program holds the package manager's lock, most often an unattended upgrade
        remedy: wait for the other program to finish, and deploy again; do not delete the lock
    source: the tools' own messages
    <<: *december

  - signs: [dpkg was interrupted]
    causes:
      - code: dpkg-interrupted
        cause: an earlier install was cut off, and dpkg will do nothing until that install is finished
        remedy: run `dpkg --configure -a` on the host, and deploy again
    source: the tools' own messages
    <<: *december

  - signs: [Hash Sum mismatch, File has unexpected size]
    causes:
      - code: stale-mirror
        cause: the package lists do not match the repository's files, because a mirror, a proxy or the local lists are
          out of date
        remedy: delete /var/lib/apt/lists/*, run `apt-get update`, and try later or without the proxy
    source: apt's messages
    <<: *january

  - signs: [The following packages have unmet dependencies, you have held broken packages,
            "trying to overwrite '*which is also in package", conflicts with file from package,
            "nothing provides * needed by", filtered out by modular filtering, but it is not installable,
            Unmet dependencies. Try, conflicting requests]
    echo: true
    causes:
      - code: package-conflict
        cause: packages from different repositories or releases conflict, or a held package blocks the rest
        remedy: install the driver or toolkit from one repository that is made for this release, and remove the other
          repository's packages; `apt-mark showhold` lists the held packages
    source: the messages of apt, dpkg and dnf
    <<: *january

  - signs: [NO_PUBKEY, EXPKEYSIG, "The repository * is not signed", Conflicting values set for option Signed-By,
            GPG check FAILED, repomd.xml GPG signature verification error, "Public key for * is not installed",
            The following signatures were invalid, no valid OpenPGP data found]
    causes:
      - code: repository-key
        cause: a package repository's signing key is missing or has changed, or its source file is duplicated or damaged
        remedy: remove the repository's old entries in sources.list.d or yum.repos.d, and add the repository again with
          its current key
    source: the messages of apt and dnf
    <<: *january

  - signs: ["E: Type '*' is not known on line", "Malformed entry * in list file", "Malformed entry * in sources file",
            "Malformed line * in source list", The list of sources could not be read, File contains no section headers]
    echo: true
    causes:
      - code: bad-source-list
        cause: a repository's source file holds stray text, such as a web page or a command that was pasted wrongly
        remedy: correct or delete the file that the message names, so that it has only the repository's entry, and add
          the repository again
    source: apt's messages, ROCm/legacy-rocm-build#1112
    <<: *january

  - signs: ["Release file for * is not valid yet", certificate is not yet valid,
            "invalid peer certificate: NotValidYet", "x509: certificate has expired or is not yet valid"]
    causes:
      - code: wrong-clock
        cause: the host's clock is behind
        remedy: set the host's clock, and turn on time synchronisation
    source: the tools' own messages
    <<: *december

  - signs: ["invalid peer certificate: UnknownIssuer", unable to get local issuer certificate,
            "certificate verify failed: self", "SSL certificate problem: self", server certificate verification failed,
            The certificate issuer is unknown, Could not establish trust relationship for the SSL/TLS,
            "x509: certificate signed by unknown authority"]
    causes:
      - code: missing-root-certificate
        when: windows
        cause: Windows has not fetched the server's root certificate from Microsoft, or a proxy or a mirror has its own
          certificate authority
        remedy: let the PC reach ctldl.windowsupdate.com and leave automatic root certificate updates on, or add that
          authority to the computer's trusted roots. Keep certificate verification on
      - code: untrusted-certificate
        cause: the server's certificate is from an authority that this machine does not trust, such as the authority of
          a proxy or a mirror
        remedy: add that authority to the system's certificates, on the host and on the controller; keep certificate
          verification on
    source: the tools' own messages
    <<: *december

  - signs: [407 Proxy Authentication Required, Cannot connect to proxy, Unable to connect to proxy,
            Could not resolve proxy, CONNECT tunnel failed, Tunnel connection failed, "tunnel error:", proxyconnect tcp,
            Unknown scheme for proxy URL, Missing dependencies for SOCKS support,
            first record does not look like a TLS handshake, WRONG_VERSION_NUMBER, ProxyError(]
    causes:
      - code: proxy
        cause: the proxy cannot be reached, wants a password, or refuses that address
        remedy: check proxy_url and no_proxy in the site's settings, and percent-encode the password; outside labrig,
          check https_proxy
    source: the tools' own messages
    <<: *december

  - signs: [Temporary failure in name resolution, Could not resolve host, Temporary failure resolving, dns error,
            Name or service not known, getaddrinfo failed, Network is unreachable, tcp connect error,
            Failed to establish a new connection, "dial tcp*no such host", "dial tcp*server misbehaving",
            "dial tcp*i/o timeout", ConnectTimeoutError, urlopen error timed out, "urlopen error [Errno 110]",
            "dial tcp*connection timed out", "dial tcp*operation timed out",
            "dial tcp*connectex: A connection attempt failed", "dial tcp: lookup", No route to host,
            "Failed to connect to * port 443", Couldn't connect to server, context deadline exceeded,
            "[WinError 10060]", httpx.ConnectTimeout, "CondaHTTPError: HTTP 000"]
    echo: true
    causes:
      - code: no-network
        cause: a server cannot be reached, or its name does not resolve
        remedy: check the address, DNS and the proxy; without the internet, set python_index_url and torch_index_url to
          mirrors, or use a wheelhouse with `offline`
      - code: proxy-not-set
        unless: own-step
        cause: the network needs a proxy, and this process has no proxy setting; a service or container does not inherit
          the shell's variables
        remedy: set HTTPS_PROXY for the service or container itself (proxy_url in the site), with local addresses in
          NO_PROXY
    source: the tools' own messages, ollama/ollama#1417, ollama/ollama#1859
    <<: *december

  - signs: [was not found in the package registry, was not found in the provided package locations,
            Because there is no version of, "(from versions: none)", No matching distribution found for,
            has no wheels with a matching, "PackagesNotFoundError:", ResolvePackageNotFound]
    echo: true
    causes:
      - code: not-in-index
        cause: no index or wheelhouse that answered has that package, in that version, for this Python and system
        remedy: check the package's name and version, check python_index_url and torch_index_url, or add the package's
          wheel to the wheelhouse
      - {code: no-wheel-for-python, unless: own-step}
      - {code: no-network, unless: own-step}
    source: the tools' own messages
    <<: *december

  - signs: ["E: Unable to locate package", "E: Package * has no installation candidate",
            "Error: Unable to find a match", "No match for argument:", "E: Failed to fetch * 404"]
    echo: true
    causes:
      - code: not-in-repository
        cause: the host's package repositories lack a package, because the vendor's repository was not added, has moved,
          or has renamed the package
        remedy: add the vendor's repository for this release, correct the sources until `apt-get update` or
          `dnf makecache` runs cleanly, and deploy again
    source: the tools' own messages
    <<: *december

  - signs: [does not have a Release file, no longer has a Release file, Failed to download metadata for repo,
            "Status code: 404 for", "repomd.xml: [Errno 14]", ^404 Not Found]
    echo: true
    causes:
      - code: wrong-repository-path
        cause: the repository's address names a version or a distribution that the server does not have
        remedy: correct the version and the distribution's name in the source file, from the vendor's current
          instructions, or remove the entry
      - stale-mirror
    source: ROCm/legacy-rocm-build#4691, ROCm/legacy-rocm-build#5881
    <<: *january

  - signs: ["its SHA-256 is *, not the expected", "its SHA-256 was *, not the expected",
            is not the file that was locked]
    causes:
      - code: wrong-hash
        cause: a download is not the file that was locked; the file was replaced, or a proxy answered in place of the
          server
        remedy: find out whether the file was replaced or a proxy answered; only if the new file is right, run
          `labrig lock --upgrade NAME` for its package or component
    source: labrig's own messages
    <<: *december

  - signs: [detected dubious ownership in repository, local changes to the following files would be overwritten,
            You are not currently on a branch, Bad git executable, Cannot find command 'git']
    causes:
      - code: git-checkout
        cause: git is missing, or cannot update the checkout because of the folder's owner, local changes or a detached
          head
        remedy: install git, run git as the folder's owner, stash the changes, and check out the main branch
    source: the messages of git, pip and GitPython
    <<: *january
