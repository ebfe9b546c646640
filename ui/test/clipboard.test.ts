// Blocks of cells on their way to and from a spreadsheet, and values as the inspector lays them out.
import { expect, test } from "vitest";
import { bytesOf, hexDump, indentedJson } from "../src/features/grid/values";
import { fromTabSeparated, toTabSeparated } from "../src/kit/grid/clipboard";
import { seeded } from "./seeded";

test("copied text cannot run as a formula, and negative numbers stay numbers", () => {
  const block = [
    ["=1+1", "-5"],
    [" @SUM(A1)", "-1.5e-7"],
    ["-5", "=2+2"],
    ["\t+1", "-inf"],
  ];
  expect(toTabSeparated(block, [false, true])).toBe(`'=1+1\t-5\n' @SUM(A1)\t-1.5e-7\n'-5\t'=2+2\n"'\t+1"\t'-inf`);
});

test("a tab, a line end or a quote cannot start a cell of its own", () => {
  expect(toTabSeparated([["a\t=1", "b\r=1", '"=1"', '{"a":1}']], [])).toBe(`"a\t=1"\t"b\r=1"\t"""=1"""\t{"a":1}`);
});

test.each([
  [
    "a\tb\r\nc\td\r\n",
    [
      ["a", "b"],
      ["c", "d"],
    ],
  ],
  ['\t""\t', [[null, "", null]]],
  ["a\n\nb", [["a"], [null], ["b"]]],
  ['"two\nlines"\t"say ""hi"""', [["two\nlines", 'say "hi"']]],
  ['"quoted"\t5" nail\t"open', [['"quoted"', '5" nail', '"open']]],
])("%j pastes as a spreadsheet means it", (text, block) => {
  expect(fromTabSeparated(text)).toEqual(block);
});

test("any block without a formula comes back from its text", () => {
  const below = seeded(7);
  const value = () => (below(6) ? Array.from({ length: below(5) }, () => 'a"\t\n\r é'[below(7)]).join("") : null);
  for (let round = 0; round < 2000; round++) {
    const block = Array.from({ length: 1 + below(3) }, () => [value(), value()]);
    expect(fromTabSeparated(toTabSeparated(block, []))).toEqual(block);
  }
});

test("JSON is indented with every digit and string intact", () => {
  expect(indentedJson('{"id":9007199254740993,"a":[1.10,"x,\\"{"],"b":{}}')).toBe(
    '{\n  "id": 9007199254740993,\n  "a": [\n    1.10,\n    "x,\\"{"\n  ],\n  "b": {}\n}',
  );
  expect(indentedJson("[not json]")).toBeUndefined();
});

test("bytes are dumped beside their letters", () => {
  expect(hexDump(bytesOf("48690a00ff2e2e2e21")!)).toBe(
    "0000  48 69 0a 00 ff 2e 2e 2e  Hi···...\n0008  21                       !",
  );
  expect(bytesOf("4g")).toBeUndefined();
});
