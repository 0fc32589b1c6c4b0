// The `yaml` library keeps to the specification, and Pulumi's parser takes a little more. This closes the gap.
import { CST, Lexer } from "yaml";

/** With `anyIndent`, the later lines of a quoted string or of a `[…]` or `{…}` need no indentation. */
export function* lexemesOf(text: string, anyIndent: boolean): Generator<string> {
  const lexer = new Lexer();
  let offset = 0;
  let brackets = 0;
  if (anyIndent) {
    // The lexer has no option for this, so the indentation that it demands is hidden from it in those places.
    // The field is private, which is why package.json pins the library's version.
    let demanded = 0;
    Object.defineProperty(lexer, "indentNext", {
      get: () => (brackets > 0 || text[offset] === '"' || text[offset] === "'" ? 0 : demanded),
      set(indent: number) {
        demanded = indent;
      },
    });
  }
  // The dash in `[-, a]` is text, so the lexer is shown a letter in its place.
  for (const lexeme of lexer.lex(text.replace(/-(?=[,\]}])/g, "x"))) {
    if (lexeme === "[" || lexeme === "{") brackets++;
    else if (lexeme === "]" || lexeme === "}") brackets = Math.max(0, brackets - 1);
    const isMarker = lexeme === CST.SCALAR || lexeme === CST.DOCUMENT || lexeme === CST.FLOW_END;
    if (!isMarker) offset += lexeme.length;
    yield isMarker ? lexeme : text.slice(offset - lexeme.length, offset);
  }
}
