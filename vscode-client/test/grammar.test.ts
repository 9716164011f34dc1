import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import * as oniguruma from "vscode-oniguruma";
import { INITIAL, parseRawGrammar, Registry } from "vscode-textmate";

const FILES: Partial<Record<string, string>> = {
  "source.ias": "syntaxes/intentlang.tmLanguage.json",
  "markdown.ias.codeblock": "syntaxes/markdown.tmLanguage.json",
};
const MARKDOWN = "text.html.markdown";

const registry = new Registry({
  onigLib: readFile(require.resolve("vscode-oniguruma/release/onig.wasm"))
    .then((bytes) => oniguruma.loadWASM(bytes))
    .then(() => oniguruma),
  loadGrammar: async (scope) => {
    const file = FILES[scope];
    const bare = JSON.stringify({ scopeName: scope, patterns: [] });
    return parseRawGrammar(file ? await readFile(file, "utf8") : bare, "grammar.json");
  },
  getInjections: (scope) => (scope === MARKDOWN ? ["markdown.ias.codeblock"] : undefined),
});

/** The innermost scope of each token, by its text. */
async function scopesOf(
  text: string,
  root = "source.ias",
): Promise<Map<string, string | undefined>> {
  const grammar = await registry.loadGrammar(root);
  assert.ok(grammar);
  const scopes = new Map<string, string | undefined>();
  let stack = INITIAL;
  for (const line of text.split("\n")) {
    const { tokens, ruleStack } = grammar.tokenizeLine(line, stack);
    for (const token of tokens) {
      scopes.set(line.slice(token.startIndex, token.endIndex).trim(), token.scopes.at(-1));
    }
    stack = ruleStack;
  }
  return scopes;
}

const CASES: [string, string, string][] = [
  ['agent "a" {', "agent", "storage.type.ias"],
  ['agent "a" {', '"a"', "entity.name.type.ias"],
  ["  max_retries 3", "max_retries", "constant.other.option.ias"],
  ["  max_retries 3", "3", "constant.numeric.ias"],
  ["  stream true", "true", "constant.language.ias"],
  ['  if input contains "x" {', "if", "keyword.control.ias"],
  ['  if input contains "x" {', "contains", "keyword.operator.wordlike.ias"],
  ["  delegate to my-fallback-2", "my-fallback-2", "source.ias"],
  ['# say "hi\nmodel', "model", "constant.other.option.ias"],
  ["model // why", "// why", "comment.line.ias"],
  ['url "http://x # y"', "http://x # y", "string.quoted.double.ias"],
  ['content "one\nagent x {\ntwo"', "agent x {", "string.quoted.double.ias"],
  ['content "one\ntwo"\nmodel', "model", "constant.other.option.ias"],
  ['content "Hi\n{{name}}!"', "{{name}}", "variable.parameter.ias"],
  ['content "a \\" model"', "model", "string.quoted.double.ias"],
  ['content "a \\\\" model', "model", "constant.other.option.ias"],
];
for (const [text, token, scope] of CASES) {
  test(`${token} in ${JSON.stringify(text)}`, async () => {
    assert.equal((await scopesOf(text)).get(token), scope);
  });
}

for (const [open, close] of [
  ["```ias", "```"],
  ["~~~IntentLang title", "~~~~"],
]) {
  test(`a Markdown block that starts with ${open}`, async () => {
    const text = [open, 'agent "a" {', '  model "unclosed', close, "after"].join("\n");
    const scopes = await scopesOf(text, MARKDOWN);
    assert.equal(scopes.get("agent"), "storage.type.ias");
    assert.equal(scopes.get("after"), MARKDOWN);
  });
}

test("a shorter fence does not end a Markdown block", async () => {
  const text = ["````ias", 'content "one', "```", 'two"', "model", "````"].join("\n");
  assert.equal((await scopesOf(text, MARKDOWN)).get("model"), "constant.other.option.ias");
});

test("other Markdown blocks are left alone", async () => {
  assert.equal((await scopesOf("```iasx\nagent\n```", MARKDOWN)).get("agent"), MARKDOWN);
});
