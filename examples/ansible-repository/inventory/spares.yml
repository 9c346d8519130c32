desks:
  hosts:
    ws03.lab.example:
