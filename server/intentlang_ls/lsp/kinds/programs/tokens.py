"""Semantic tokens: of a whole file, of what has changed, and of the lines in sight."""

from lsprotocol import types

from intentlang_ls.ide.token_types import TOKEN_TYPES
from intentlang_ls.lsp.backlog import Pausable
from intentlang_ls.lsp.chunk_answers import Encoded
from intentlang_ls.lsp.kinds.programs.requests import serves
from intentlang_ls.lsp.semantic_tokens import encode_some
from intentlang_ls.lsp.session import Session


@serves(
    types.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL,
    types.SemanticTokensLegend(TOKEN_TYPES, ["declaration"]),
)
@serves(types.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL_DELTA)
def all_tokens(
    session: Session, params: types.SemanticTokensParams | types.SemanticTokensDeltaParams
) -> Pausable[Encoded] | None:
    file = session.documents.find(params.text_document.uri)
    if file is None:
        return None
    tokens = session.documents.answers(file).tokens
    if isinstance(params, types.SemanticTokensDeltaParams):
        return tokens.encode(file, session.positions, params.previous_result_id)
    return tokens.encode(file, session.positions)


@serves(types.TEXT_DOCUMENT_SEMANTIC_TOKENS_RANGE)
def some_tokens(session: Session, params: types.SemanticTokensRangeParams) -> Encoded | None:
    file = session.documents.find(params.text_document.uri)
    if file is None:
        return None
    lines = session.positions.read_range(file.document, params.range)
    return encode_some(file, file.document.chunks_in(lines), session.positions)
