"""Registers the handlers of methods, with the options that announce them."""

from collections.abc import Callable
from functools import partial
from importlib import import_module
from pkgutil import iter_modules
from types import ModuleType
from typing import Any, TypeVar

Handler = TypeVar("Handler", bound=Callable[..., Any])


class HandlerTable:
    """Handlers by their method. Each takes the session and the message's parameters."""

    def __init__(self) -> None:
        self.handlers: dict[str, Callable[..., Any]] = {}
        # A method's options go into the server's capabilities.
        self.options: dict[str, object] = {}

    def register(self, method: str, options: object = None) -> Callable[[Handler], Handler]:
        """Returns a decorator that makes a function the handler of a method."""

        def decorate(handler: Handler) -> Handler:
            self.handlers[method] = handler
            if options is not None:
                self.options[method] = options
            return handler

        return decorate

    def bound_to(self, session: object) -> dict[str, Callable[[Any], Any]]:
        """Returns the handlers as functions of the parameters alone."""
        return {method: partial(handler, session) for method, handler in self.handlers.items()}


# These messages are about the workspace, or common to all kinds of document.
SESSION_MESSAGES = HandlerTable()
handles = SESSION_MESSAGES.register


def import_handlers(package: ModuleType) -> None:
    """Imports each module of a package, which registers the handlers in it."""
    for module in iter_modules(package.__path__):
        import_module(f"{package.__name__}.{module.name}")
