# Ansible's connection variables, as JSON Schema properties. Of several names for one thing, the last wins.
#   x-pyinfra  the name of the same thing in pyinfra's host data
#   writeOnly  a secret, which no message quotes and which must not be empty
ansible_connection:
  type: string
  enum: [ssh, local, smart, paramiko, paramiko_ssh, ansible.builtin.ssh, ansible.builtin.local]
  x-expected: ssh or local
ansible_host: &host {type: string, minLength: 1, x-expected: a host name or address, x-pyinfra: ssh_hostname}
ansible_ssh_host: *host
ansible_port: &port {type: integer, minimum: 1, maximum: 65535, x-pyinfra: ssh_port}
ansible_ssh_port: *port
ansible_user: &user
  type: string
  pattern: ^[^#]*$
  x-expected: a name with no comment after it, which an INI :vars section would keep
  x-pyinfra: ssh_user
ansible_ssh_user: *user
ansible_password: &password {type: string, writeOnly: true, x-pyinfra: ssh_password}
ansible_ssh_pass: *password
ansible_ssh_password: *password
ansible_private_key_file: &key {type: string, x-pyinfra: ssh_key}
ansible_ssh_private_key_file: *key
ansible_private_key_passphrase: &passphrase {type: string, writeOnly: true, x-pyinfra: ssh_key_password}
ansible_ssh_private_key_passphrase: *passphrase
ansible_host_key_checking: &checking {type: boolean, x-pyinfra: ssh_strict_host_key_checking}
ansible_ssh_host_key_checking: *checking
ansible_timeout: &timeout {type: number, minimum: 0, x-pyinfra: labrig_connect_timeout}
ansible_ssh_timeout: *timeout
ansible_shell_type: {type: string, x-pyinfra: labrig_shell_type}
ansible_shell_executable: {type: string, minLength: 1, x-pyinfra: labrig_shell_executable}
ansible_become: {type: boolean, x-pyinfra: _sudo}
# An administrator's SSH session on Windows is elevated already, so runas has nothing to do.
ansible_become_method: {type: string, enum: [sudo, ansible.builtin.sudo, runas, ansible.builtin.runas], x-expected: sudo}
ansible_become_user: {type: string, x-pyinfra: _sudo_user}
ansible_become_password: &become {type: string, writeOnly: true, x-pyinfra: _sudo_password}
ansible_become_pass: *become
ansible_sudo_pass: *become
ansible_ssh_args: &args {type: string}
ansible_ssh_common_args: *args
ansible_ssh_extra_args: *args
