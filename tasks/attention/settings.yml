xformers_log_kernel:
  description: Have xformers print which attention kernel it selects for an application, each time that this changes.
  type: boolean
  default: false
