class App:
    """As in Starlette, the first request builds the middleware, and after that none can be added."""

    middleware_stack = None

    def middleware(self, _):
        if self.middleware_stack:
            raise RuntimeError("Cannot add middleware after an application has started")
        return lambda function: function


def add_middleware(app):
    @app.middleware("http")
    def unchanged(response):
        return response
