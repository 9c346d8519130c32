- name: Set up the desks
  hosts: desks
  roles: [common]
