"""Keeps up with the editor's buffers, the disk and the settings."""

from typing import Any

from lsprotocol import types

from intentlang_ls.history.location import LOG
from intentlang_ls.lsp.client import lookup
from intentlang_ls.lsp.documents import path_of
from intentlang_ls.lsp.handlers import handles
from intentlang_ls.lsp.session import Session
from intentlang_ls.workspace.settings import FILE_NAMES

_WATCHED = ["*.ias", *FILE_NAMES, ".gitignore", LOG.as_posix()]
# The editor reports its own operations on these files and folders.
FILE_OPERATIONS = types.FileOperationRegistrationOptions(
    [
        types.FileOperationFilter(types.FileOperationPattern(glob, kind), scheme="file")
        for glob, kind in (
            ("**/*.{ias,toml}", types.FileOperationPatternKind.File),
            ("**", types.FileOperationPatternKind.Folder),
        )
    ]
)


@handles(types.INITIALIZED)
def initialized(session: Session, params: object) -> None:
    if session.client.watches_files:
        _watch_files(session)
    _ask_for_settings(session)
    session.disk.start()


def _watch_files(session: Session) -> None:
    def do_without() -> None:
        session.client.watches_files = False

    watchers = [{"globPattern": f"**/{pattern}"} for pattern in _WATCHED]
    # A folder that comes or goes is one event, under its own name.
    kinds = types.WatchKind.Create | types.WatchKind.Delete
    options = {"watchers": [*watchers, {"globPattern": "**/*", "kind": int(kinds)}]}
    registration = types.Registration("files", types.WORKSPACE_DID_CHANGE_WATCHED_FILES, options)
    params = types.RegistrationParams([registration])
    session.connection.request(types.CLIENT_REGISTER_CAPABILITY, params, on_error=do_without)


@handles(types.TEXT_DOCUMENT_DID_OPEN)
def did_open(session: Session, params: types.DidOpenTextDocumentParams) -> None:
    session.kinds.of(params.text_document.uri).open(params.text_document)


@handles(types.TEXT_DOCUMENT_DID_CHANGE)
def did_change(session: Session, params: types.DidChangeTextDocumentParams) -> None:
    session.kinds.of(params.text_document.uri).change(params)


@handles(types.TEXT_DOCUMENT_DID_SAVE)
def did_save(session: Session, params: object) -> None:
    session.disk.refresh()


@handles(types.TEXT_DOCUMENT_DID_CLOSE)
def did_close(session: Session, params: types.DidCloseTextDocumentParams) -> None:
    uri = params.text_document.uri
    session.kinds.of(uri).close(uri)


@handles(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)
def files_changed(session: Session, params: types.DidChangeWatchedFilesParams) -> None:
    for change in params.changes:
        if path := path_of(change.uri):
            session.disk.on_file_event(
                path, is_only_changed=change.type == types.FileChangeType.Changed
            )


@handles(types.WORKSPACE_WILL_RENAME_FILES, FILE_OPERATIONS)
def will_rename_files(session: Session, params: types.RenameFilesParams) -> types.WorkspaceEdit:
    session.workspace.indexer.finish()
    pairs = ((path_of(each.old_uri), path_of(each.new_uri)) for each in params.files)
    moves = {old: new for old, new in pairs if old and new}
    followers = (kind.edits_for_moves(moves) for kind in session.kinds.all())
    return session.workspace_edit([], *followers)


@handles(types.WORKSPACE_DID_CREATE_FILES, FILE_OPERATIONS)
@handles(types.WORKSPACE_DID_RENAME_FILES, FILE_OPERATIONS)
@handles(types.WORKSPACE_DID_DELETE_FILES, FILE_OPERATIONS)
def files_moved(session: Session, params: object) -> None:
    session.disk.rescan()


@handles(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS)
def folders_changed(session: Session, params: types.DidChangeWorkspaceFoldersParams) -> None:
    removed = {path_of(each.uri) or each.uri for each in params.event.removed}
    kept = (uri for uri in session.documents.folder_uris if (path_of(uri) or uri) not in removed)
    session.set_folders([*kept, *(each.uri for each in params.event.added)])
    session.disk.rescan()


@handles(types.WORKSPACE_DID_CHANGE_CONFIGURATION)
def settings_changed(session: Session, params: types.DidChangeConfigurationParams) -> None:
    if (values := lookup(params.settings, "intentlang")) is not None:
        _configure(session, values)
    else:
        _ask_for_settings(session)


def _ask_for_settings(session: Session) -> None:
    def apply(sections: Any) -> None:
        _configure(session, sections[0] if isinstance(sections, list) and sections else None)

    if session.client.supports_configuration:
        wanted = types.ConfigurationParams([types.ConfigurationItem(section="intentlang")])
        session.connection.request(types.WORKSPACE_CONFIGURATION, wanted, on_result=apply)


def _configure(session: Session, values: Any) -> None:
    if session.client.configure(values):
        if session.client.refreshes_hints:
            session.connection.request(types.WORKSPACE_INLAY_HINT_REFRESH)
        if session.client.refreshes_lenses:
            session.connection.request(types.WORKSPACE_CODE_LENS_REFRESH)
