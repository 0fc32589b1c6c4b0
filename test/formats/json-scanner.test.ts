import fc from "fast-check";
import { expect, test } from "vitest";
import { JsonScanner, ScanError } from "../../src/formats/json-scanner.ts";

const documents = fc.dictionary(fc.string({ unit: fc.constantFrom(...'a"\\{}[]:, ') }), fc.jsonValue());
const texts = fc.tuple(documents, fc.constantFrom(0, 2)).map(([json, indent]) => JSON.stringify(json, null, indent));
const options = { seed: 5, numRuns: 300 };

test.each(["skip", "check"])("by %s, the scanner finds the fields that JSON.parse finds", (pass) => {
  const property = fc.property(texts, (text) => {
    const scanner = new JsonScanner(text);
    const found = [];
    for (const key of scanner.keys()) {
      const start = scanner.offset;
      scanner[pass]();
      found.push([key, JSON.parse(text.slice(start, scanner.offset))]);
    }
    scanner.checkEnd();
    expect(found).toEqual(Object.entries(JSON.parse(text)));
  });
  fc.assert(property, options);
});

test.each(["skip", "check"])("%s refuses a text wherever it is cut", (pass) => {
  const property = fc.property(texts, fc.nat(), (text, cut) => {
    expect(() => new JsonScanner(text.slice(0, cut % text.length))[pass]()).toThrow(ScanError);
  });
  fc.assert(property, options);
});

test("after a change of one character, the scanner refuses just what JSON.parse refuses", () => {
  const property = fc.property(texts, fc.nat(), fc.constantFrom("", ...'"\\{}[]:,\n0-e'), (whole, place, slip) => {
    const at = place % whole.length;
    const text = whole.slice(0, at) + slip + whole.slice(at + 1);
    const scan = () => {
      const scanner = new JsonScanner(text);
      scanner.check();
      scanner.checkEnd();
    };
    try {
      JSON.parse(text);
    } catch {
      return void expect(scan).toThrow(ScanError);
    }
    expect(scan).not.toThrow();
  });
  fc.assert(property, options);
});
