import { expect, test } from "vitest";
import { noticesIn } from "../../scripts/build/notices.ts";

const NOTICE = ["Copyright 2020 Example Ltd", "", "Licensed under the MIT License."];
const moduleWith = (lines, end = "\n") => `${lines.map((line) => `// ${line}`.trim()).join(end)}${end}export {};`;

test("a notice that several modules bear is given once, whatever their line ends", () => {
  expect(noticesIn([moduleWith(NOTICE), "export {};", moduleWith(NOTICE, "\r\n")])).toEqual([NOTICE.join("\n")]);
});

test("a comment that follows a notice does not make another of it", () => {
  expect(noticesIn([moduleWith([...NOTICE, "Reads a varint."]), moduleWith(NOTICE)])).toEqual([NOTICE.join("\n")]);
});

test.each([
  [[...NOTICE, "", "Portions copyright 2008 Other Inc."]],
  [[...NOTICE, "Redistributions must keep this text."]],
  [[...NOTICE.slice(0, 2), `${NOTICE[2]} See AUTHORS.`]],
])("a notice that extends another is kept: %j", (longer) => {
  expect(noticesIn([moduleWith(NOTICE), moduleWith(longer)])).toEqual([NOTICE.join("\n"), longer.join("\n")]);
});
