from tests.lsp.conftest import rpc

__all__ = ["rpc"]
