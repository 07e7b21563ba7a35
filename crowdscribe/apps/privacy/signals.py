from django.dispatch import Signal

# Sent with `project` when something is hidden that files made earlier may hold.
more_hidden = Signal()
