// Markdown as elements. No HTML is ever made from it, so markup in a text stays text.
import { Marked, type MarkedToken, type Token, type Tokens } from "marked";
import { h, type ComponentChildren } from "preact";
import { useMemo } from "preact/hooks";
import { decodeEntities } from "../lib/format";
import { refHref } from "../lib/ref";
import { Code } from "./Code";
import { OutsideLink } from "./OutsideLink";
import { RefLink } from "./RefLink";

const CITATION = /^mcp:[a-z_]+:(?:\((?:"[^"\n]*"|[^"()\n])+\)|(?:"[^"\n]*")+|[\p{L}\p{N}_/-]+)/u;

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

const all = (tokens: Token[]) => tokens.map((token) => one(token as MarkedToken));

function table({ header, rows }: Tokens.Table) {
  const cells = (tag: "th" | "td", row: Tokens.TableCell[]) =>
    row.map((cell) => h(tag, { class: cell.align ?? "" }, all(cell.tokens)));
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

function one(token: MarkedToken): ComponentChildren {
  switch (token.type) {
    case "space":
    case "def":
      return null;
    case "paragraph":
      return <p>{all(token.tokens)}</p>;
    case "heading":
      return h(`h${Math.max(token.depth, 2)}`, null, all(token.tokens));
    case "strong":
    case "em":
    case "del":
    case "blockquote":
      return h(token.type, null, all(token.tokens));
    case "br":
    case "hr":
      return h(token.type, null);
    case "list":
      return h(token.ordered ? "ol" : "ul", { start: token.start || undefined }, all(token.items));
    case "list_item":
      return <li>{all(token.tokens)}</li>;
    case "checkbox":
      return token.checked ? "☑ " : "☐ ";
    case "table":
      return table(token);
    case "code":
      return <Code text={token.text} />;
    case "codespan":
      return CITATION.exec(token.text)?.[0] === token.text ? <RefLink to={token.text} /> : <code>{token.text}</code>;
    case "link":
      if (token.href.startsWith("mcp:")) return <a href={refHref(token.href)}>{all(token.tokens)}</a>;
      return <OutsideLink url={token.href}>{all(token.tokens)}</OutsideLink>;
    case "image":
      // Showing it would be a request to another server.
      return <OutsideLink url={token.href}>{token.text || token.href}</OutsideLink>;
    case "text":
      return token.tokens ? all(token.tokens) : decodeEntities(token.text);
    case "escape":
      return token.text;
    case "html":
      return token.block ? <p>{token.raw}</p> : token.raw;
  }
}

function elements(text: string) {
  try {
    return all(parser.lexer(text));
  } catch {
    // Nested deeper than the stack allows.
    return <p>{text}</p>;
  }
}

export function Markdown({ text }: { text: string }) {
  return <div class="prose">{useMemo(() => elements(text), [text])}</div>;
}
