- name: Install what Ansible's modules need
  ansible.builtin.apt:
    name: "{{ python_packages }}"

- name: Write the message of the day
  ansible.builtin.copy:
    content: "{{ motd }}\n"
    dest: /etc/motd
    mode: "0644"
