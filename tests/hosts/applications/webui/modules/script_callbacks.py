app_started = []
on_app_started = app_started.append
