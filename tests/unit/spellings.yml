# Files as people save them. Each case is a change to the clean site of test_input_formats.py.
#   files  what is written instead
#   says   words in the error. Without them or `warns`, the plan must be that of the clean site, with no warning
#   warns  words in a warning that is an error under --strict

upper case:
  files: {group_vars/all.yml: "stack: [Torch, FLASH-ATTN, Llama.cpp]\ngpu_arch: [SM_89, GFX1100]\ngpu_vendor: NVIDIA"}
a compute capability:
  files: {group_vars/all.yml: "stack: [torch, flash-attn, llama.cpp]\ngpu_arch: 8.9"}
a target without its underscore:
  files: {group_vars/all.yml: "stack: [torch, flash-attn, llama.cpp]\ngpu_arch: sm89"}
underscores for dashes and dots:
  files: {group_vars/all.yml: "stack: [torch, flash_attn, llama_cpp]"}
a list with commas:
  files: {group_vars/all.yml: "stack: torch, flash_attn,llama.cpp,"}
a list with commas, in INI:
  files: {group_vars/all.yml: "", inventory/hosts.ini: "ws\n[all:vars]\nstack = torch, flash-attn, llama.cpp"}
words for yes and no:
  files: {group_vars/ada.yml: "python_version: '3.10'\ndriver_hold: No\ndriver_manage: YES\nreboot: no\ncuda_version: Auto"}
an unquoted version:
  files: {group_vars/ada.yml: "python_version: 3.10\ndriver_hold: off"}
a space inside quotes:
  files: {group_vars/ada.yml: "python_version: '3.10 '\ndriver_hold: false"}
tabs after colons and before comments:
  files: {group_vars/ada.yml: "python_version:\t3.10\t# the oldest\ndriver_hold:\tfalse\t"}
JSON indented with tabs:
  files: {group_vars/ada.yml: "{\n\t\"python_version\": 3.10,\n\t\"driver_hold\": false\n}"}
anchors and merge keys:
  files:
    group_vars/ada.yml: |
      old: &old {python_version: 3.10, driver_hold: true}
      free: &free {<<: *old, driver_hold: false}
      <<: [*free, *old]
empty files and groups:
  files:
    group_vars/nvidia.yml: ""
    group_vars/linux.yml: "---\n# nothing yet\n"
    inventory/empty.ini: ""
    inventory/more.yml: "spare:\nold: {hosts: , children: , vars: }"
what Windows leaves in a folder:
  files: {inventory/desktop.ini: "[.ShellClassInfo]\nIconResource=a.dll,4", inventory/Thumbs.db: "\0\0"}
an ending in capitals:
  files: {inventory/MORE.YML: "spare:\n  hosts:"}
a machine in capitals and with commas:
  files: {ws.yml: "os: Ubuntu 24.04\npci: 8086:9A70, 10DE:2684\ndriver: 580.95.05\nsecure_boot: no"}
a path on the controller with backslashes:
  files: {group_vars/nvidia.yml: 'wheelhouse: wheels\cuda'}
a lock whose versions have lost their quotes:
  files:
    labrig.lock: |
      format: '1'
      pins:
      - name: python
        asked: {system: linux, targets: [sm_89], python_version: 3.10}
        chosen: {version: 3.10, system: ubuntu-24.04}

indented with tabs:
  files: {group_vars/all.yml: "stack:\n\t- torch"}
  says: "group_vars/all.yml:2: not valid YAML: the line is indented with a tab"
a no-break space:
  files: {group_vars/all.yml: "a: 1\nstack:\u00a0[torch]\nb: 2"}
  says: "all.yml:2: not valid YAML: the line has a no-break"
a no-break space in a host's name:
  files: {inventory/hosts.ini: "ws\u00a0ansible_port=22"}
  says: "hosts.ini:1: expected a host such as"
a code fence:
  files: {ws.yml: "```yaml\nos: debian-13\n```"}
  says: "ws.yml:1: not valid YAML: the line is a Markdown code fence"
a terminal's colours:
  files: {group_vars/all.yml: "a: 1\n\e[32mstack: auto"}
  says: "all.yml:2: not valid YAML: it has the control character '\\x1b'"
UTF-16 added to UTF-8:
  files: {inventory/hosts.ini: "ws\nw\0s\02\0"}
  says: "hosts.ini:2: expected text, found NUL bytes"
a merge conflict in the lock:
  files: {labrig.lock: "format: 1\npins:\n<<<<<<< HEAD\n- name: a\n=======\n- name: b\n>>>>>>> other"}
  says: "labrig.lock:3: not valid YAML: the line is left from a merge conflict"
an entry of the lock that was cut:
  files: {labrig.lock: "format: 1\npins:\n- name: torch\n  asked: {}"}
  says: "labrig.lock:3: expected an entry with"
a backslash that is no escape:
  files: {group_vars/windows.yml: 'install_root: "C:\labrig"'}
  says: "windows.yml:1: not valid YAML: in double quotes a backslash starts an escape"
a backslash that is one:
  files: {group_vars/windows.yml: 'install_root: "D:\tools"'}
  says: "windows.yml:1: install_root: a backslash in quotes was read as an escape"
a backslash on a host's line:
  files: {inventory/hosts.ini: 'ws install_root=C:\labrig'}
  says: "hosts.ini:1: install_root: on a host's line, a backslash outside quotes is dropped"
yes, where there are two ways to mean it:
  files: {group_vars/all.yml: "reboot: yes"}
  says: "all.yml:1: reboot: expected one of never, always, when-idle"
a number that could be either vendor's:
  files: {group_vars/all.yml: "gpu_arch: 1100"}
  says: "all.yml:1: gpu_arch: expected a GPU architecture such as sm_89 or gfx1100"
a glob that YAML takes for an alias:
  files: {group_vars/all.yml: "build_hosts: *big"}
  says: "all.yml:1: the *alias has no &anchor before it"
another tool's variable with the name of a setting:
  files: {group_vars/all.yml: "nginx_port: 80\nenvironments: [staging, live]"}
  says: "labrig_prefix_only: true"
groups in a cycle:
  files: {inventory/more.ini: "[a:children]\nb\n[b:children]\nc\n[c:children]\na"}
  says: "more.ini:6: the groups form a cycle: a -> b -> c -> a"
a group in itself:
  files: {inventory/more.yml: "a:\n  children:\n    a:"}
  says: "more.yml:3: the groups form a cycle: a -> a"
variables in a cycle:
  files: {group_vars/all.yml: "stack: '{{ a }}'\na: ['{{ b }}']\nb: '{{ a }}'"}
  says: "the variables form a cycle: stack -> a -> b -> a"

a key given twice:
  files: {group_vars/nvidia.yml: "offline: yes\nwheelhouse: wheels/cuda\noffline: no"}
  warns: "nvidia.yml:3: offline is given twice; this replaces group_vars/nvidia.yml:1"
a host given twice:
  files: {inventory/more.yml: "lab:\n  hosts:\n    a: {x: 1}\n    a:"}
  warns: "more.yml:4: a is given twice"
a key given twice in INI:
  files: {inventory/hosts.ini: "ws\n[all:vars]\na=1\n[all:vars]\na=2"}
  warns: "hosts.ini:5: a is given twice; this replaces inventory/hosts.ini:3"
a key given twice on a host's line:
  files: {inventory/hosts.ini: "ws a=1 a=2"}
  warns: "hosts.ini:1: a is given twice"
a key given twice in the lock:
  files: {labrig.lock: "format: 1\npins: []\npins: []"}
  warns: "labrig.lock:3: pins is given twice"
a domain's account on a host's line:
  files: {inventory/hosts.ini: 'ws ansible_user=LAB\admin'}
  warns: "hosts.ini:1: ansible_user: on a host's line, a backslash outside quotes is dropped"
an escape in a variable for the environment:
  files: {group_vars/windows.yml: 'runtime_env: {HF_HOME: "D:\temp\new"}'}
  warns: "windows.yml:1: runtime_env: a backslash in quotes was read as an escape"
a comment that INI keeps:
  files: {inventory/hosts.ini: "ws\n[lab]\n[lab:vars]\nllama_cpp_ref=master # for now"}
  warns: "hosts.ini:4: llama_cpp_ref: in a :vars section, a comment"
a group's file in capitals:
  files: {group_vars/GFX1100.yml: "offline: yes"}
  warns: "group_vars/GFX1100.yml: not read; did you mean gfx1100.yml?"
the ending that Notepad adds:
  files: {host_vars/ws.yml.txt: "offline: yes"}
  warns: "host_vars/ws.yml.txt: not read; did you mean ws.yml?"
that ending on an inventory:
  files: {inventory/more.ini.txt: pc, inventory/notes.txt: Ask before a reboot.}
  warns: "inventory/more.ini.txt: not read; did you mean more.ini?"
