// Renders Markdown tokens directly as elements. No HTML string is built, so HTML in a user's text is shown as text.
import { Marked, type MarkedToken, type Token, type Tokens } from "marked";
import { h, type ComponentChildren } from "preact";
import { useMemo } from "preact/hooks";
import { decodeEntities } from "../lib/format";
import { refHref } from "../lib/ref";
import { Code } from "./Code";
import { ExternalLink } from "./ExternalLink";
import { RefLink } from "./RefLink";

/** Matches a reference at the start of a text. */
const CITATION = /^mcp:[a-z_]+:(?:\((?:"[^"\n]*"|[^"()\n])+\)|(?:"[^"\n]*")+|[\p{L}\p{N}_/-]+)/u;

/** Reads a bare reference outside a link as a code span, which renderToken turns into a link to the entity. */
const parser = new Marked({
  extensions: [
    {
      name: "citation",
      level: "inline",
      start: (source) => /\bmcp:/.exec(source)?.index,
      tokenizer(source) {
        const raw = CITATION.exec(source)?.[0];
        return raw && !this.lexer.state.inLink ? { type: "codespan", raw, text: raw } : undefined;
      },
    },
  ],
});

const renderTokens = (tokens: Token[]) => tokens.map((token) => renderToken(token as MarkedToken));

function renderTable({ header, rows }: Tokens.Table) {
  const cells = (tag: "th" | "td", row: Tokens.TableCell[]) =>
    row.map((cell) => h(tag, { class: cell.align ?? "" }, renderTokens(cell.tokens)));
  return (
    <div class="table" tabIndex={0}>
      <table>
        <thead>
          <tr>{cells("th", header)}</tr>
        </thead>
        <tbody>
          {rows.map((row, index) => (
            <tr key={index}>{cells("td", row)}</tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

function renderToken(token: MarkedToken): ComponentChildren {
  switch (token.type) {
    case "space":
    case "def":
      return null;
    case "paragraph":
      return <p>{renderTokens(token.tokens)}</p>;
    case "heading":
      return h(`h${Math.max(token.depth, 2)}`, null, renderTokens(token.tokens));
    case "strong":
    case "em":
    case "del":
    case "blockquote":
      return h(token.type, null, renderTokens(token.tokens));
    case "br":
    case "hr":
      return h(token.type, null);
    case "list":
      return h(token.ordered ? "ol" : "ul", { start: token.start || undefined }, renderTokens(token.items));
    case "list_item":
      return <li>{renderTokens(token.tokens)}</li>;
    case "checkbox":
      return token.checked ? "☑ " : "☐ ";
    case "table":
      return renderTable(token);
    case "code":
      return <Code text={token.text} />;
    case "codespan":
      return CITATION.exec(token.text)?.[0] === token.text ? <RefLink to={token.text} /> : <code>{token.text}</code>;
    case "link":
      if (token.href.startsWith("mcp:")) return <a href={refHref(token.href)}>{renderTokens(token.tokens)}</a>;
      return <ExternalLink url={token.href}>{renderTokens(token.tokens)}</ExternalLink>;
    case "image":
      // Link to an image instead of showing it, which would send a request to another server.
      return <ExternalLink url={token.href}>{token.text || token.href}</ExternalLink>;
    case "text":
      return token.tokens ? renderTokens(token.tokens) : decodeEntities(token.text);
    case "escape":
      return token.text;
    case "html":
      return token.block ? <p>{token.raw}</p> : token.raw;
  }
}

function renderMarkdown(text: string) {
  try {
    return renderTokens(parser.lexer(text));
  } catch {
    // Very deep nesting overflows the stack. Show such a text unformatted.
    return <p>{text}</p>;
  }
}

export function Markdown({ text }: { text: string }) {
  return <div class="prose">{useMemo(() => renderMarkdown(text), [text])}</div>;
}
