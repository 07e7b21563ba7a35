"""The site as an ASGI application.

Django runs in a pool of threads, where its downloads stream and its connections are reused.
The event loop in front stays free for connections that last.
"""

from a2wsgi import WSGIMiddleware
from django.core.wsgi import get_wsgi_application

application = WSGIMiddleware(get_wsgi_application(), workers=16)  # type: ignore[arg-type]
