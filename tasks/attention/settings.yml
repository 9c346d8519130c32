xformers_log_kernel:
  description: Make xformers print which attention kernel it selects, whenever the selection changes.
  type: boolean
  default: false
