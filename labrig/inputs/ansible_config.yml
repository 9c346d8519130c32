# The keys of ansible.cfg that bear on the hosts, the login and the vault. Of several names for a key, the last wins.
#   ini       the key in ansible.cfg, as SECTION.NAME
#   env       its variables, which outrank the file
#   variable  the connection variable that the key is a default for
#   usual     the values that change nothing for labrig
#   instead   labrig does not support the key, and this is what to do
inventory: {ini: [defaults.inventory], env: [ANSIBLE_INVENTORY]}
ignore_extensions:
  ini: [defaults.inventory_ignore_extensions, inventory.ignore_extensions]
  env: [ANSIBLE_INVENTORY_IGNORE]
ignore_patterns:
  ini: [defaults.inventory_ignore_patterns, inventory.ignore_patterns]
  env: [ANSIBLE_INVENTORY_IGNORE_REGEX]

vault_password_file: {ini: [defaults.vault_password_file], env: [ANSIBLE_VAULT_PASSWORD_FILE]}
vault_identity_list: {ini: [defaults.vault_identity_list], env: [ANSIBLE_VAULT_IDENTITY_LIST]}
ask_vault_pass: {ini: [defaults.ask_vault_pass], env: [ANSIBLE_ASK_VAULT_PASS]}
ask_pass: {ini: [defaults.ask_pass], env: [ANSIBLE_ASK_PASS]}
connection_password_file: {ini: [defaults.connection_password_file], env: [ANSIBLE_CONNECTION_PASSWORD_FILE]}
ask_become_pass: {ini: [privilege_escalation.become_ask_pass], env: [ANSIBLE_BECOME_ASK_PASS]}
become_password_file: {ini: [defaults.become_password_file], env: [ANSIBLE_BECOME_PASSWORD_FILE]}

user: {ini: [defaults.remote_user], env: [ANSIBLE_REMOTE_USER], variable: ansible_user}
port: {ini: [defaults.remote_port], env: [ANSIBLE_REMOTE_PORT], variable: ansible_port}
private_key: {ini: [defaults.private_key_file], env: [ANSIBLE_PRIVATE_KEY_FILE], variable: ansible_private_key_file}
transport: {ini: [defaults.transport], env: [ANSIBLE_TRANSPORT], variable: ansible_connection, usual: [ssh, smart]}
timeout:
  ini: [defaults.timeout, ssh_connection.timeout]
  env: [ANSIBLE_TIMEOUT, ANSIBLE_SSH_TIMEOUT]
  variable: ansible_timeout
host_key_checking:
  ini: [defaults.host_key_checking, ssh_connection.host_key_checking]
  env: [ANSIBLE_HOST_KEY_CHECKING, ANSIBLE_SSH_HOST_KEY_CHECKING]
  variable: ansible_host_key_checking
ssh_args: {ini: [ssh_connection.ssh_args], env: [ANSIBLE_SSH_ARGS], variable: ansible_ssh_args}
ssh_common_args: {ini: [ssh_connection.ssh_common_args], env: [ANSIBLE_SSH_COMMON_ARGS], variable: ansible_ssh_common_args}
ssh_extra_args: {ini: [ssh_connection.ssh_extra_args], env: [ANSIBLE_SSH_EXTRA_ARGS], variable: ansible_ssh_extra_args}
# False is Ansible's default, which a play overrides. It does not ask for an install in the home folder.
become:
  ini: [privilege_escalation.become]
  env: [ANSIBLE_BECOME]
  variable: ansible_become
  usual: ["false", "no", "off", "0"]
become_method: {ini: [privilege_escalation.become_method], env: [ANSIBLE_BECOME_METHOD], variable: ansible_become_method}
become_user:
  ini: [privilege_escalation.become_user, sudo_become_plugin.user]
  env: [ANSIBLE_BECOME_USER, ANSIBLE_SUDO_USER]
  variable: ansible_become_user
become_password: {ini: [sudo_become_plugin.password], env: [ANSIBLE_BECOME_PASS, ANSIBLE_SUDO_PASS], variable: ansible_become_password}

become_exe:
  ini: [privilege_escalation.become_exe, sudo_become_plugin.executable]
  env: [ANSIBLE_BECOME_EXE, ANSIBLE_SUDO_EXE]
  usual: [sudo, /usr/bin/sudo]
  instead: labrig runs the `sudo` that is on PATH
become_flags:
  ini: [privilege_escalation.become_flags, sudo_become_plugin.flags]
  env: [ANSIBLE_BECOME_FLAGS, ANSIBLE_SUDO_FLAGS]
  usual: [-h -s -n]
  instead: labrig chooses sudo's flags
ssh_executable:
  ini: [ssh_connection.ssh_executable]
  env: [ANSIBLE_SSH_EXECUTABLE]
  usual: [ssh, /usr/bin/ssh]
  instead: labrig has its own SSH client, which reads ~/.ssh/config and can run a ProxyCommand
pkcs11_provider:
  ini: [ssh_connection.pkcs11_provider]
  env: [ANSIBLE_PKCS11_PROVIDER]
  instead: add the token's key to your agent with `ssh-add -s`
proxy_command:
  ini: [paramiko_connection.proxy_command]
  env: [ANSIBLE_PARAMIKO_PROXY_COMMAND]
  instead: put `-o ProxyCommand=...` in ssh_common_args
ssh_agent:
  ini: [connection.ssh_agent]
  env: [ANSIBLE_SSH_AGENT]
  usual: [none]
  instead: labrig uses the agent in SSH_AUTH_SOCK
hash_behaviour:
  ini: [defaults.hash_behaviour]
  env: [ANSIBLE_HASH_BEHAVIOUR]
  usual: [replace]
  instead: a mapping replaces a mapping of lower precedence
precedence:
  ini: [defaults.precedence]
  env: [ANSIBLE_PRECEDENCE]
  instead: variables have Ansible's default precedence
vars_plugins_enabled:
  ini: [defaults.vars_plugins_enabled]
  env: [ANSIBLE_VARS_ENABLED]
  usual: [host_group_vars, ansible.builtin.host_group_vars]
  instead: labrig reads group_vars and host_vars, and runs no plugin
