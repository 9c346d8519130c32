ansible_become_password: "{{ vault_become_password }}"
# For the role `common`. labrig reads neither variable.
python_packages: [python3-apt]
motd: "{{ ansible_facts.hostname }} belongs to the teaching lab."
